import { Duplex, PassThrough } from "node:stream";
import { PortForward } from "@kubernetes/client-node/dist/portforward.js";
import { isTrue } from "../../../shared/kube/conditions.ts";
import { Pod } from "../../../shared/kube/kinds.ts";
import { isTerminating } from "../../../shared/kube/objects.ts";
import { messageOf } from "../../../shared/util/errors.ts";
import { isRecord } from "../../../shared/util/values.ts";
import type { Connection } from "../cluster/connect.ts";

const ACTIVATOR = { namespace: "knative-serving", labels: { matchLabels: { app: "activator" } } };
const ACTIVATOR_PORT = 8012;

/**
 * One connection to Knative's activator, through a port-forward. A sleeping function has no pod to forward to, the
 * ingress differs from cluster to cluster, and the API server's proxy strips `Authorization`.
 */
export async function tunnelToActivator({ read, rest }: Connection): Promise<Duplex> {
  const pod = (await read.list(Pod, ACTIVATOR)).find((each) => isTrue(each, "Ready") && !isTerminating(each));
  if (!pod) throw new Error(`no activator pod is ready in ${ACTIVATOR.namespace}`);
  const { name } = pod.metadata;
  const failure = (cause: unknown): Error =>
    new Error(
      `cannot port-forward to ${ACTIVATOR.namespace}/${name}: ${isRecord(cause) ? cause.message : messageOf(cause)}; inside the cluster, use --direct`,
    );

  const [readable, writable, errors] = [new PassThrough(), new PassThrough(), new PassThrough()];
  const socket = await new PortForward(rest.config)
    .portForward(ACTIVATOR.namespace, name, [ACTIVATOR_PORT], readable, errors, writable)
    .catch((error) => Promise.reject(failure(error)));
  const tunnel = Duplex.from({ readable, writable });
  errors.on("data", (text: Buffer) => tunnel.destroy(failure(text.toString())));
  // portForward returns a function only if retries are asked for.
  if (typeof socket !== "function") {
    socket.on("close", () => readable.end());
    tunnel.on("close", () => socket.terminate());
  }
  return tunnel;
}
