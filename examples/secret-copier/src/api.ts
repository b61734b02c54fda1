import { defineSetting, labelled, util } from "lull";
import { Secret, withLabelKeys } from "lull/kinds";
import { namespaceList, parseSelector, type Settings } from "lull/schema";

export const DOMAIN = "secret-copier.example.com";
/** This annotation of a source selects the namespaces that get a copy, as `kubectl -l` does. */
export const TO = `${DOMAIN}/to`;
/** This label of a copy names its source's namespace. The copy has the source's own name. */
export const FROM = `${DOMAIN}/from`;

export const Source = labelled(Secret, { matchLabels: { [`${DOMAIN}/copy`]: "true" } });
export const Copy = labelled(Secret, withLabelKeys(FROM));

/** Whoever can write a Secret in one of these namespaces can put one into every namespace. */
export const SOURCE_NAMESPACES = defineSetting("SOURCE_NAMESPACES", "shared-secrets", namespaceList);

export function validate({ metadata, type }: Secret, settings: Settings): string[] {
  if (!settings.get(SOURCE_NAMESPACES).includes(metadata.namespace ?? ""))
    return [`metadata.namespace: is not in the setting ${SOURCE_NAMESPACES.name}`];
  if (type === "kubernetes.io/service-account-token") return ["type: a ServiceAccount's token cannot be copied"];
  const text = metadata.annotations?.[TO]?.trim();
  if (!text) return [`metadata.annotations: ${TO} must select namespaces, as team=sales does`];
  try {
    parseSelector(text);
    return [];
  } catch (error) {
    return [`metadata.annotations: ${TO}: ${util.messageOf(error)}`];
  }
}
