import { util } from "lull";
import { isLabelKey, isLabelValue, optionalFields, type Static, textMap } from "lull/schema";
import { MEMBERSHIP_LABELS, PLUGINS_LABEL } from "./labels.ts";

export const namespaceMetadata = optionalFields(
  {
    labels: textMap({ description: "Labels to keep on the namespace, such as a Pod Security level." }),
    annotations: textMap({ description: "Annotations to keep on the namespace." }),
  },
  { description: "Is kept on the namespace, and removed with this field. A Tenant's wins over an Environment's." },
);
export type NamespaceMetadata = Static<typeof namespaceMetadata>;

export const METADATA_FIELDS = ["labels", "annotations"] as const;
export type MetadataField = (typeof METADATA_FIELDS)[number];

const RESERVED = [...MEMBERSHIP_LABELS, PLUGINS_LABEL, "kubernetes.io/metadata.name"];

/** Says what is wrong with one label or annotation. It gives undefined if nothing is. */
export function entryError(field: MetadataField, key: string, value: string): string | undefined {
  if (!isLabelKey(key)) return `${util.quote(key)} is not a valid key`;
  if (RESERVED.includes(key) || key.startsWith("lull.dev/")) return `${util.quote(key)} is reserved`;
  return field === "labels" && !isLabelValue(value) ? `${key}: ${util.quote(value)} is not a label value` : undefined;
}

export function validateNamespaceMetadata(metadata: NamespaceMetadata | undefined): string[] {
  return METADATA_FIELDS.flatMap((field) =>
    Object.entries(metadata?.[field] ?? {}).flatMap(([key, value]) => {
      const error = entryError(field, key, value);
      return error ? `spec.namespaceMetadata.${field}: ${error}` : [];
    }),
  );
}
