import { Namespace, type Preview, type PreviewedWrite, type Reader } from "../../../shared/index.ts";
import type { Controller } from "../api.ts";
import { preview } from "./index.ts";
import type { ReleasePreview } from "./release.ts";

const OPS = { create: "create", update: "apply", adopt: "apply" } as const;

/** A pass's first round stores only records. This is what the whole walk then does to the tenants' objects. */
export async function foresee(root: Controller, read: Reader): Promise<Preview> {
  const sight: Preview = { writes: [], warnings: [] };
  for (let from: string | undefined = ""; from !== undefined; ) {
    const { plan, deletes } = await preview(root, read, new URLSearchParams({ from }));
    const { apiVersion, kind } = Namespace;
    for (const { name, action } of plan.namespaces)
      if (action === "create") sight.writes.push({ op: "create", apiVersion, kind, name, changes: [] });
    for (const release of plan.releases) {
      sight.writes.push(...(await writesOf(release, read)));
      if (release.errorMessage)
        sight.warnings.push(`${release.namespace}/${release.chartName}: ${release.state}: ${release.errorMessage}`);
    }
    sight.writes.push(...deletes.map((each) => ({ ...each, op: "delete" as const, changes: [] })));
    if (plan.next === from) throw new Error(`rendering ${from} takes too long`);
    from = plan.next;
  }
  return sight;
}

async function writesOf({ namespace, objects }: ReleasePreview, read: Reader): Promise<PreviewedWrite[]> {
  const writes: PreviewedWrite[] = [];
  for (const { apiVersion, kind, name, action, changes } of objects) {
    if (action === "none" || action === "delete") continue;
    const namespaced = (await read.discover(apiVersion, kind))?.namespaced ?? true;
    writes.push({ op: OPS[action], apiVersion, kind, namespace: namespaced ? namespace : undefined, name, changes });
  }
  return writes;
}
