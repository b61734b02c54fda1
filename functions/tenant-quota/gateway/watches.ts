import type { Watch } from "lull";
import { Deployment, Service } from "lull/kinds";
import { GATEWAY_NAMESPACE } from "../labels.ts";
import { gatewaysOf } from "../reads.ts";
import { tenantWatch } from "../watches.ts";

export const watches: Watch[] = [
  tenantWatch((name, { read }) => gatewaysOf(read, name)),
  {
    // The sweep repairs the other children. Watching ConfigMaps would deliver every renewal of nginx's lock.
    kind: [Deployment, Service],
    when: () => [GATEWAY_NAMESPACE],
    toRoots: ({ namespace, keys }) => (namespace === GATEWAY_NAMESPACE ? keys : []),
  },
];
