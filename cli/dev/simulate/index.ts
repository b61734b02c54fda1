import type { DevContext } from "../cluster.ts";
import { simulateKubelet } from "./kubelet.ts";
import { simulateProvider } from "./provider.ts";

/** Starts the simulators that make Pods and Machines ready in a cluster that has no machines. */
export const SIMULATORS: ((context: DevContext) => Promise<void>)[] = [simulateKubelet, simulateProvider];
