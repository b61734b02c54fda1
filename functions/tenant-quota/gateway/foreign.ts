import type { Reader } from "lull";
import { Ingress, metadataOf, Namespace, nameOf } from "lull/kinds";
import { isLabelValue } from "lull/schema";
import { TENANT_LABEL } from "../labels.ts";
import { isShared, specOf, type TenantGateway } from "./api.ts";
import { classOf } from "./ingress.ts";

const SNIPPET_ANNOTATION = /^nginx\.ingress\.kubernetes\.io\/.*-snippet$/;

/** Lists the Ingresses of a class, each as `namespace/name`, in order. */
export async function ingressesOf(ingressClass: string, read: Reader, only?: "withSnippets"): Promise<string[]> {
  const all = await read.list(Ingress, { shared: "classes" }, (each) => ({
    ingressClass: classOf(each),
    place: `${each.metadata.namespace}/${each.metadata.name}`,
    withSnippets: Object.keys(each.metadata.annotations ?? {}).some((key) => SNIPPET_ANNOTATION.test(key)),
  }));
  return all.flatMap((each) => (each.ingressClass === ingressClass && (!only || each[only]) ? each.place : [])).sort();
}

/** Lists the Ingresses that a gateway serves although it is not shared and their namespace is not its tenant's. */
export async function foreignIngressesOf(gateway: TenantGateway, read: Reader): Promise<string[]> {
  const { tenant, ingressClass } = specOf(gateway);
  const served = isShared(gateway) || !isLabelValue(tenant) ? [] : await ingressesOf(ingressClass, read);
  if (served.length === 0) return [];
  const labels = { matchLabels: { [TENANT_LABEL]: tenant } };
  const own = new Set<string | undefined>(await read.list(metadataOf(Namespace), { labels }, nameOf));
  return served.filter((place) => !own.has(place.split("/")[0]));
}
