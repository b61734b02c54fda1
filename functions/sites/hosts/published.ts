import {
  byName,
  type EventSpec,
  groupBy,
  type Reader,
  type Selector,
  Service,
  sortedUnique,
  validateSelector,
} from "../../../shared/index.ts";
import { bare } from "../read.ts";

const HOSTS_LABEL = "lull.dev/site-hosts";
/** Either label publishes a Service. The second selector leaves out what the first finds. */
const PUBLISHING: Selector[] = [
  { matchLabels: { [HOSTS_LABEL]: "true" } },
  {
    matchExpressions: [
      { key: "superedge.io/grid-uniq-key", operator: "Exists" },
      { key: HOSTS_LABEL, operator: "NotIn", values: ["true"] },
    ],
  },
];
const MAX_PER_NAMESPACE = 100;

/** Lists the headless Services that have a selector and a publishing label. */
export async function listCandidates(read: Reader): Promise<Service[]> {
  const pick = (service: Service): Service | undefined => {
    const { clusterIP, selector = {}, publishNotReadyAddresses } = service.spec ?? {};
    if (clusterIP !== "None" || Object.keys(selector).length === 0) return undefined;
    return { ...bare(service), spec: { selector, publishNotReadyAddresses }, status: undefined };
  };
  return (await Promise.all(PUBLISHING.map((labels) => read.list(Service, { labels }, pick)))).flat();
}

/** Gives a selector that finds all that any of these Services does. It has the keys that they all select by. */
export function commonSelector(services: Service[]): Selector {
  const selectors = services.map(({ spec }) => spec?.selector ?? {});
  const keys = Object.keys(selectors[0] ?? {}).filter((key) => selectors.every((each) => Object.hasOwn(each, key)));
  const valuesOf = (key: string): string[] => sortedUnique(selectors.map((each) => each[key] ?? ""));
  return { matchExpressions: keys.map((key) => ({ key, operator: "In", values: valuesOf(key) })) };
}

/** Leaves out the Services that could make the pass fail or run late, since one pass serves every tenant. */
export function withinLimits(candidates: Service[]): { published: Service[]; warnings: EventSpec[] } {
  const published: Service[] = [];
  const warnings: EventSpec[] = [];
  for (const services of groupBy(candidates, ({ metadata }) => metadata.namespace).values()) {
    let warning: EventSpec | undefined;
    for (const [index, service] of services.toSorted(byName).entries()) {
      const [message] =
        index < MAX_PER_NAMESPACE
          ? validateSelector({ matchLabels: service.spec?.selector }, "spec.selector")
          : [`Only a namespace's first ${MAX_PER_NAMESPACE} Services by name are in the sites' hosts files`];
      if (message) warning ??= { type: "Warning", reason: "NotPublished", message, on: service };
      else published.push(service);
    }
    if (warning) warnings.push(warning);
  }
  return { published, warnings };
}
