import type { Api } from "../../../shared/api/crd.ts";
import { apisOf } from "../../../shared/api/define.ts";
import { isTrue } from "../../../shared/kube/conditions.ts";
import { CustomResourceDefinition } from "../../../shared/kube/kinds.ts";
import { getAll } from "../../../shared/kube/lookup.ts";
import { crdNameOf, isTerminating, versionOf } from "../../../shared/kube/objects.ts";
import type { Reader } from "../../../shared/kube/reader.ts";
import { convertedApis } from "../../../shared/server/admission/webhooks.ts";
import { summarize } from "../../../shared/util/text.ts";
import { getOwn, isRecord } from "../../../shared/util/values.ts";
import { FUNCTIONS } from "../../registry.ts";
import { APPLY_AGAIN, type Fault, type Finding, type Installation } from "./check.ts";

export async function checkCrds({ read, install }: Installation): Promise<Finding> {
  const faults = await foreignConversions(read);
  const notes: string[] = [];
  const apis = install.functions.flatMap(apisOf);
  for (const api of apis) {
    const name = crdNameOf(api);
    const crd = await read.get(CustomResourceDefinition, { name });
    const flaw = crd ? flawOf(api, crd) : "is missing";
    if (flaw) faults.push({ fault: `CRD ${name} ${flaw}`, cure: APPLY_AGAIN });

    for (const version of crd?.status?.storedVersions?.filter((each) => each !== versionOf(api)) ?? []) {
      const stored = `CRD ${name} may hold objects stored as ${version}`;
      const migrate = `rewrite each object, and then take ${version} out of the CRD's status.storedVersions`;
      if (!api.crd.older?.some((older) => older.version === version))
        faults.push({ fault: `${stored}, which lull cannot convert`, cure: `under the old CRD, ${migrate}` });
      else if (install.admission && crd?.spec?.conversion?.strategy === "Webhook")
        notes.push(`${stored}, so admission is required`);
      else
        faults.push({
          fault: `${stored}, so admission is required, and nothing converts them`,
          cure: `install without --no-admission; to do without it later, ${migrate}`,
        });
    }
  }
  return { summary: [`${apis.length} are as lull needs them`, ...notes].join("; "), faults };
}

/** An apply would merge lull's `service` with another operator's `url`, and the API server refuses to have both. */
export async function foreignConversions(read: Reader): Promise<Fault[]> {
  const names = convertedApis(FUNCTIONS).map(crdNameOf);
  const crds = await getAll(read, CustomResourceDefinition, { names }, (crd) => crd);
  const patch = JSON.stringify({ spec: { conversion: { strategy: "None", webhook: null } } });
  return crds
    .filter(({ spec }) => spec.conversion?.webhook?.clientConfig?.url)
    .map(({ metadata: { name } }) => ({
      fault: `CRD ${name} is converted by another operator's webhook, so lull's cannot be applied over it`,
      cure: `stop that operator, and just before you apply lull's manifests, run: kubectl patch crd ${name} --type=merge -p '${patch}'`,
    }));
}

function flawOf(api: Api<unknown>, crd: CustomResourceDefinition): string | undefined {
  if (isTerminating(crd)) return "is being deleted";
  if (!isTrue(crd, "Established")) return "is not established";
  const version = crd.spec?.versions.find(({ name, served, storage }) => name === versionOf(api) && served && storage);
  if (!version) return `does not serve and store ${versionOf(api)}`;
  if ("status" in (api.crd.subresources ?? { status: {} }) && !version.subresources?.status)
    return "has no status subresource";
  const dropped = droppedFields(api.crd.schema, version.schema?.openAPIV3Schema, "");
  return dropped.length > 0 ? `is another version's, and drops ${summarize(dropped, ", ")}` : undefined;
}

/** Lists the fields of lull's schema that the API server would prune. Extra fields, as after a rollback, do no harm. */
function droppedFields(ours: unknown, stored: unknown, path: string): string[] {
  if (!isRecord(ours)) return [];
  if (!isRecord(stored)) return [path];
  const known = isRecord(stored.properties) ? stored.properties : {};
  const fields = Object.entries(isRecord(ours.properties) ? ours.properties : {}).filter(
    ([name]) => Object.hasOwn(known, name) || !stored["x-kubernetes-preserve-unknown-fields"],
  );
  return [
    ...fields.flatMap(([name, field]) => droppedFields(field, getOwn(known, name), `${path}.${name}`)),
    ...droppedFields(ours.items, stored.items, `${path}[]`),
  ];
}
