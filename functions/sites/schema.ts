import type { Selector } from "lull/kinds";
import { optionalFields, selectorSchema, type TArray, type TString, Type, textMap } from "lull/schema";

/* The schemas of units and groups share these parts. */

export const SITE_GROUP = "site.superedge.io";

export const text = (description: string): TString => Type.String({ description });
export const texts = (description: string): TArray<TString> => Type.Array(Type.String(), { description });

export type SiteSelector = Selector & { annotations?: Record<string, string> };

export function siteSelector(description: string) {
  const { properties } = selectorSchema();
  const annotations = textMap({ description: "Ignored. Select by labels." });
  return Type.Unsafe<SiteSelector>(optionalFields({ ...properties, annotations }, { description }));
}
