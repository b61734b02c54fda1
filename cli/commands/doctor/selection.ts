import { isSingleton } from "../../../shared/api/crd.ts";
import { isLeftAlone } from "../../../shared/api/selection.ts";
import { ROOT_SELECTOR, Settings } from "../../../shared/api/settings.ts";
import { isTerminating, keyOf, keyText, withoutFields } from "../../../shared/kube/objects.ts";
import { forFindingRoots } from "../../../shared/kube/reader.ts";
import { removeFinalizer } from "../../../shared/reconcile/finalizer.ts";
import { byMetadata, listRoots } from "../../../shared/reconcile/stage.ts";
import type { Fault, Finding, Installation } from "./check.ts";

/** Counts the roots that LULL_ROOT_SELECTOR selects, and warns of the others whose deletion lull does not finish. */
export async function checkSelection({ read, install }: Installation): Promise<Finding> {
  const settings = new Settings(install.settings);
  const selector = `${ROOT_SELECTOR.name}=${install.settings[ROOT_SELECTOR.name]}`;
  const warnings: Fault[] = [];
  let [selected, all] = [0, 0];
  for (const def of install.functions.flatMap(({ roots }) => roots).filter(({ kind }) => !isSingleton(kind))) {
    for (const root of await listRoots(byMetadata(def), forFindingRoots(read), {}, withoutFields)) {
      all++;
      if (!(await isLeftAlone(def, root, { read, settings }))) selected++;
      else if (isTerminating(root) && removeFinalizer(def, root))
        warnings.push({
          fault: `${keyText(keyOf(root))} is being deleted, and waits for a finalizer that lull removes only from a selected root`,
          cure: `label it to match ${selector}, unless the former operator is to clean up after it`,
        });
    }
  }
  return { summary: `${selector} selects ${selected} of ${all} roots`, faults: [], warnings };
}
