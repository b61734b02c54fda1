import type { Api } from "../../../shared/api/crd.ts";
import { SYSTEM_NAMESPACE } from "../../../shared/api/install.ts";
import { patch } from "../../../shared/api/writes.ts";
import { CustomResourceDefinition, metadataOf } from "../../../shared/kube/kinds.ts";
import { crdNameOf, versionOf } from "../../../shared/kube/objects.ts";
import type { Reader } from "../../../shared/kube/reader.ts";
import { ADMISSION } from "../../../shared/server/admission/names.ts";
import { convertedApis } from "../../../shared/server/admission/webhooks.ts";
import { mapLimit } from "../../../shared/util/concurrency.ts";
import type { Scope } from "./scope.ts";
import type { Removal } from "./steps.ts";

/** A CRD whose conversion webhook is gone can block the deletion of namespaces, and all garbage collection. */
export async function conversions(read: Reader, { functions }: Scope): Promise<Removal[]> {
  return (await mapLimit(convertedApis(functions), 1, (api) => conversionOf(api, read))).flat();
}

async function conversionOf(api: Api<unknown>, read: Reader): Promise<Removal[]> {
  const crd = await read.get(CustomResourceDefinition, { name: crdNameOf(api) });
  const service = crd?.spec.conversion?.webhook?.clientConfig?.service;
  if (!crd || service?.namespace !== SYSTEM_NAMESPACE || service.name !== ADMISSION) return [];

  // Unconverted, an object that is stored in an older version would lose fields. Any write stores it in the new one.
  const hasOlder = crd.status?.storedVersions?.some((version) => version !== versionOf(api));
  const before = hasOlder ? await read.list(metadataOf(api), {}, (object) => patch(api, object, {})) : [];
  const versions = crd.spec.versions.map((version) => ({ ...version, served: version.name === versionOf(api) }));
  const spec = { conversion: { strategy: "None", webhook: null }, versions };
  return [{ action: "remove conversion from", before, write: patch(CustomResourceDefinition, crd, { spec }) }];
}
