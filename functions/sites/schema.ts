import { optionalFields, type Selector, selectorSchema, Type, textMap } from "../../shared/index.ts";

/* The schemas of units and groups share these parts. */

export const SITE_GROUP = "site.superedge.io";

export const text = Type.String();
export const texts = Type.Array(text);

export type SiteSelector = Selector & { annotations?: Record<string, string> };

export function siteSelector(description: string) {
  const { properties } = selectorSchema();
  const annotations = textMap({ description: "Ignored." });
  return Type.Unsafe<SiteSelector>(optionalFields({ ...properties, annotations }, { description }));
}
