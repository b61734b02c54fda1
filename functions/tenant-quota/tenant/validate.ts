import { validateLabels } from "lull/schema";
import { TENANT_LABEL } from "../labels.ts";
import { validateNamespaceMetadata } from "../namespace-metadata.ts";
import type { Tenant } from "./api.ts";

export function validateTenant({ metadata, spec }: Tenant): string[] {
  return [
    ...validateLabels({ [TENANT_LABEL]: metadata.name }, "metadata.name"),
    ...validateNamespaceMetadata(spec?.namespaceMetadata),
  ];
}
