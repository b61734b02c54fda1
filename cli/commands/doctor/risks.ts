import { keyOf, keyText } from "../../../shared/kube/objects.ts";
import { forFindingRoots } from "../../../shared/kube/reader.ts";
import { mapLimit } from "../../../shared/util/concurrency.ts";
import type { Fault, Finding, Installation } from "./check.ts";

const ROOTS_AT_ONCE = 8;

/** Warns of what the installed functions declare as `risks` of their roots. */
export async function checkRisks({ read, install }: Installation): Promise<Finding> {
  const warnings: Fault[] = [];
  for (const { kind, risks } of install.functions.flatMap(({ roots }) => roots)) {
    if (!risks) continue;
    const found = await mapLimit(await forFindingRoots(read).list(kind), ROOTS_AT_ONCE, async (root) =>
      (await risks(root, read)).map(({ fault, cure }) => ({ fault: `${keyText(keyOf(root))}: ${fault}`, cure })),
    );
    warnings.push(...found.flat());
  }
  return { summary: `${warnings.length} known in the stored objects`, faults: [], warnings };
}
