import {
  ClusterRoleBinding,
  ConfigMap,
  Deployment,
  IngressClass,
  isOwnedBy,
  isTerminating,
  metadataOf,
  type Obj,
  type Pass,
  type Reader,
  type Refusal,
  RoleBinding,
  refusalsIn,
  Service,
  ServiceAccount,
} from "../../../shared/index.ts";
import { findNamespace } from "../environment/claim.ts";
import { GATEWAY_NAMESPACE } from "../marks.ts";
import { Tenant } from "../tenant/api.ts";
import { GATEWAY_IMAGES, type Gateway, specOf } from "./api.ts";
import { bindingNameOf } from "./install.ts";

/** What is stored under each child's name, whoever owns it. */
export interface Seen {
  ingressClass?: IngressClass;
  account?: ServiceAccount;
  clusterBinding?: ClusterRoleBinding;
  binding?: RoleBinding;
  configMap?: ConfigMap;
  deployment?: Deployment;
  service?: Service;
}

export interface Observed {
  root: Gateway;
  tenant?: Obj;
  namespace?: Obj;
  seen: Seen;
  /** Its own IngressClasses under earlier names. */
  formerClasses: IngressClass[];
  images: string[];
  refusals: Refusal[];
}

export async function observe(root: Gateway, read: Reader, { results }: Pass<Observed>): Promise<Observed> {
  const [tenant, namespace, classes] = await Promise.all([
    read.find(metadataOf(Tenant), { name: root.spec.tenant }),
    findNamespace(read, GATEWAY_NAMESPACE),
    read.list(IngressClass),
  ]);
  const ingressClass = classes.find(({ metadata }) => metadata.name === specOf(root).ingressClass);
  const children = namespace && !isTerminating(namespace) ? await childrenOf(root, read) : {};
  return {
    root,
    tenant,
    namespace,
    seen: { ingressClass, ...children },
    formerClasses: classes.filter((each) => each !== ingressClass && isOwnedBy(each, root)),
    images: read.setting(GATEWAY_IMAGES),
    refusals: refusalsIn(results),
  };
}

async function childrenOf({ metadata: { name } }: Gateway, read: Reader): Promise<Seen> {
  const at = { namespace: GATEWAY_NAMESPACE, name };
  const [account, clusterBinding, binding, configMap, deployment, service] = await Promise.all([
    read.find(ServiceAccount, at),
    read.find(ClusterRoleBinding, { name: bindingNameOf(name) }),
    read.find(RoleBinding, { ...at, name: bindingNameOf(name) }),
    read.find(ConfigMap, at),
    read.find(Deployment, at),
    read.find(Service, at),
  ]);
  return { account, clusterBinding, binding, configMap, deployment, service };
}
