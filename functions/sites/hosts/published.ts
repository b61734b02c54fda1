import { byName, type EventSpec, groupBy, type Reader, Service, validateSelector } from "../../../shared/index.ts";
import { bare } from "../read.ts";

/** Either label publishes a Service. The second selector leaves out what the first finds. */
const PUBLISHING = ["lull.dev/site-hosts=true", "superedge.io/grid-uniq-key,lull.dev/site-hosts!=true"];
const MAX_PER_NAMESPACE = 100;

/** The headless Services with a selector that ask to be published. */
export async function listAsking(read: Reader): Promise<Service[]> {
  const pick = (service: Service): Service | undefined => {
    const { clusterIP, selector = {}, publishNotReadyAddresses } = service.spec ?? {};
    if (clusterIP !== "None" || Object.keys(selector).length === 0) return undefined;
    return { ...bare(service), spec: { selector, publishNotReadyAddresses }, status: undefined };
  };
  return (await Promise.all(PUBLISHING.map((labels) => read.list(Service, { labels }, pick)))).flat();
}

/** One pass serves every tenant, so none may make it fail or run out of time. A namespace gets one warning at most. */
export function withinLimits(asking: Service[]): { published: Service[]; warnings: EventSpec[] } {
  const published: Service[] = [];
  const warnings: EventSpec[] = [];
  for (const services of groupBy(asking, ({ metadata }) => metadata.namespace).values()) {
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
