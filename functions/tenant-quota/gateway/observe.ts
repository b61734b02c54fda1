import {
  ClusterRoleBinding,
  ConfigMap,
  Deployment,
  IngressClass,
  isLabelValue,
  isOwnedBy,
  isTerminating,
  type Kind,
  metadataOf,
  type Obj,
  type Pass,
  type Reader,
  type Refusal,
  RoleBinding,
  refusalsIn,
  Service,
  ServiceAccount,
  selectorText,
} from "../../../shared/index.ts";
import { findNamespace } from "../environment/claim.ts";
import { APPLICATION_LABEL, GATEWAY_NAMESPACE } from "../labels.ts";
import { Tenant } from "../tenant/api.ts";
import { GATEWAY_IMAGES, specOf, type TenantGateway } from "./api.ts";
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

export interface Copy {
  kind: Kind<unknown>;
  object: Obj;
}

export interface Observed {
  root: TenantGateway;
  tenant?: Obj;
  namespace?: Obj;
  seen: Seen;
  /** IngressClasses that it owns under other names: former ones, and copies. */
  otherClasses: IngressClass[];
  /** Copies of its other children. */
  copies: Copy[];
  images: string[];
  refusals: Refusal[];
}

export async function observe(root: TenantGateway, read: Reader, { results }: Pass<Observed>): Promise<Observed> {
  const [tenant, namespace, classes] = await Promise.all([
    read.get(metadataOf(Tenant), { name: root.spec.tenant }),
    findNamespace(read, GATEWAY_NAMESPACE),
    read.list(IngressClass),
  ]);
  const ingressClass = classes.find(({ metadata }) => metadata.name === specOf(root).ingressClass);
  const [children, copies] =
    namespace && !isTerminating(namespace)
      ? await Promise.all([childrenOf(root, read), copiesOf(root, read)])
      : [{}, []];
  return {
    root,
    tenant,
    namespace,
    seen: { ingressClass, ...children },
    copies,
    otherClasses: classes.filter((each) => each !== ingressClass && isOwnedBy(each, root)),
    images: read.setting(GATEWAY_IMAGES),
    refusals: refusalsIn(results),
  };
}

async function childrenOf({ metadata: { name } }: TenantGateway, read: Reader): Promise<Seen> {
  const at = { namespace: GATEWAY_NAMESPACE, name };
  const [account, clusterBinding, binding, configMap, deployment, service] = await Promise.all([
    read.get(ServiceAccount, at),
    read.get(ClusterRoleBinding, { name: bindingNameOf(name) }),
    read.get(RoleBinding, { ...at, name: bindingNameOf(name) }),
    read.get(ConfigMap, at),
    read.get(Deployment, at),
    read.get(Service, at),
  ]);
  return { account, clusterBinding, binding, configMap, deployment, service };
}

/** These children have fixed names, so any other object that names the gateway as its owner is a copy. */
async function copiesOf(root: TenantGateway, read: Reader): Promise<Copy[]> {
  const { name } = root.metadata;
  if (!isLabelValue(name)) return [];
  const labels = selectorText({ matchLabels: { [APPLICATION_LABEL]: name } });
  const besides = (kind: Kind<unknown>, child: string, namespace?: string): Promise<Copy[]> =>
    read.list(metadataOf(kind), { namespace, labels }, (object) =>
      object.metadata.name !== child && isOwnedBy(object, root) ? { kind, object } : undefined,
    );
  const lists = await Promise.all([
    ...[ServiceAccount, ConfigMap, Deployment, Service].map((kind) => besides(kind, name, GATEWAY_NAMESPACE)),
    besides(RoleBinding, bindingNameOf(name), GATEWAY_NAMESPACE),
    besides(ClusterRoleBinding, bindingNameOf(name)),
  ]);
  return lists.flat();
}
