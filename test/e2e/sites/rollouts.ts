import { Deployment, type Obj, whyNotRolledOut } from "lull/kinds";
import type { TestCluster } from "../../support/cluster.ts";
import { imageOf } from "../tenancy/fleet.ts";

/** The part of an EDeployment's spec that sets its image. */
export const running = (image: string) => ({ template: { spec: { containers: [{ name: "main", image }] } } });
export const UNPULLABLE = "registry.invalid/app";

/**
 * Watches the Deployments of the namespace `default`. One counts as unavailable from when its image changes until it has
 * rolled that out. `history()` gives the most that were at once, and each upgrade as `name image`.
 */
export async function watchUpgrades(cluster: TestCluster, signal?: AbortSignal) {
  const [images, unavailable, upgrades] = [new Map<string, string>(), new Set<string>(), [] as string[]];
  let peak = 0;
  const note = (change: string, child: Deployment) => {
    const [{ name }, image] = [child.metadata, imageOf(child)];
    if (image !== (images.get(name) ?? image)) {
      upgrades.push(`${name} ${image}`);
      peak = Math.max(peak, unavailable.add(name).size);
    }
    images.set(name, image);
    if (change === "delete" || !whyNotRolledOut(child)) unavailable.delete(name);
  };
  const seen = await cluster.watch(Deployment, note, { namespace: "default", signal });
  return async function history() {
    const versionOf = ({ metadata }: Obj) => Number(metadata.resourceVersion);
    const last = Math.max(...(await cluster.list(Deployment, { namespace: "default" })).map(versionOf));
    await cluster.until("the watch to catch up", () => Math.max(...[...seen.values()].map(versionOf)) >= last);
    return { peak, upgrades };
  };
}
