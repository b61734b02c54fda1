import { type EventSpec, type Reader, util } from "lull";
import { byName, referenceTo, type Selector, Service } from "lull/kinds";
import { validateSelector } from "lull/schema";
import { PAGE_SIZE } from "../read.ts";
import { asOverBudget, Budget, OverBudget, sizeOf } from "./budget.ts";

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
/** A list's selector must stay short. Any further keys are checked in the Pods that it gives. */
const MAX_LISTED_KEYS = 4;

/** A Service that may be published. It has no selector if `error` says what is wrong with that. */
export type Candidate = Service & { error?: string };

/**
 * Lists the headless Services that have a selector and a publishing label. When a namespace passes its budget, the list
 * starts again without it.
 */
export async function listCandidates(read: Reader): Promise<{ candidates: Candidate[]; overBudget: OverBudget[] }> {
  const overBudget: OverBudget[] = [];
  for (;;) {
    const fields = overBudget.map(({ namespace }) => `metadata.namespace!=${namespace}`).join();
    const found = await listWithinBudgets(fields, read).catch(asOverBudget);
    if (!(found instanceof OverBudget)) return { candidates: found, overBudget };
    overBudget.push(found);
  }
}

async function listWithinBudgets(fields: string, read: Reader): Promise<Candidate[]> {
  const budgets = new Map<string | undefined, Budget>();
  const lists = await util.mapLimit(PUBLISHING, PUBLISHING.length, (labels) => {
    const counts = new Map<string | undefined, number>();
    return read.list(Service, { labels, fields, pageSize: PAGE_SIZE }, (service) => {
      const { namespace } = service.metadata;
      const budget = budgets.get(namespace) ?? new Budget(referenceTo(service));
      budgets.set(namespace, budget);
      budget.spend("services", sizeOf(service));
      const count = counts.get(namespace) ?? 0;
      // A list is in name order. The first Service past the limit is kept for its Warning.
      const candidate = count > MAX_PER_NAMESPACE ? undefined : candidateOf(service);
      if (candidate) counts.set(namespace, count + 1);
      return candidate;
    });
  });
  return lists.flat();
}

export function candidateOf(service: Service): Candidate | undefined {
  const { clusterIP, selector = {}, publishNotReadyAddresses } = service.spec ?? {};
  if (clusterIP !== "None" || Object.keys(selector).length === 0) return undefined;
  const [error] = validateSelector({ matchLabels: selector }, "spec.selector");
  return { ...referenceTo(service), ...(error ? { error } : { spec: { selector, publishNotReadyAddresses } }) };
}

/** Gives a selector that finds all that any of these Services does. It has keys that they all select by. */
export function commonSelector(services: Service[]): Selector {
  const selectors = services.map(({ spec }) => spec?.selector ?? {});
  const keys = Object.keys(selectors[0] ?? {}).filter((key) => selectors.every((each) => Object.hasOwn(each, key)));
  const valuesOf = (key: string): string[] => util.sortedUnique(selectors.map((each) => each[key] ?? ""));
  return {
    matchExpressions: keys.slice(0, MAX_LISTED_KEYS).map((key) => ({ key, operator: "In", values: valuesOf(key) })),
  };
}

/** Leaves out the Services that could make the pass fail or run late, since one pass serves every tenant. */
export function withinLimits(candidates: Candidate[]): { published: Service[]; warnings: EventSpec[] } {
  const published: Service[] = [];
  const warnings: EventSpec[] = [];
  for (const services of util.groupBy(candidates, ({ metadata }) => metadata.namespace).values()) {
    let warning: EventSpec | undefined;
    for (const [index, service] of services.toSorted(byName).entries()) {
      const message =
        index < MAX_PER_NAMESPACE
          ? service.error
          : `Only a namespace's first ${MAX_PER_NAMESPACE} Services by name are in the sites' hosts files`;
      if (message) warning ??= { type: "Warning", reason: "NotPublished", message, on: service };
      else published.push(service);
    }
    if (warning) warnings.push(warning);
  }
  return { published, warnings };
}
