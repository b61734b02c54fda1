import { metadataOf, Namespace } from "../../../shared/kube/kinds.ts";
import { nameOf } from "../../../shared/kube/objects.ts";
import { sumOf } from "../../../shared/util/values.ts";
import type { Finding, Installation } from "./check.ts";

/** Knative lists every namespace in one variable of the source's pod. Linux allows that 128 KiB, less its other content. */
const ROOM_BYTES = 129_000;
const WARNING_SHARE = 0.8;

/** Checks that the source's pod can still start with this many namespaces. */
export async function checkNamespaces({ read }: Pick<Installation, "read">): Promise<Finding> {
  const names = await read.list(metadataOf(Namespace), {}, nameOf);
  // Each name has its quotes and a comma.
  const share = sumOf(names, ({ length }) => length + 3) / ROOM_BYTES;
  const summary = `the names of ${names.length} namespaces take ${Math.floor(share * 100)}% of the room that Knative's source has for them`;
  const found = [
    {
      fault: `${summary}; past that, its pod cannot start, and changes wait for the sweep`,
      cure: "delete the namespaces that are not in use, or give new ones shorter names",
    },
  ];
  return { summary, faults: share > 1 ? found : [], warnings: share >= WARNING_SHARE ? found : [] };
}
