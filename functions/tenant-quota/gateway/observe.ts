import {
  ClusterRoleBinding,
  ConfigMap,
  type Context,
  Deployment,
  IngressClass,
  isLabelValue,
  isOwnedBy,
  isTerminating,
  type Kind,
  metadataOf,
  type Obj,
  type Reader,
  RoleBinding,
  Service,
  ServiceAccount,
} from "../../../shared/index.ts";
import { APPLICATION_LABEL, GATEWAY_NAMESPACE } from "../labels.ts";
import { getNamespace, getTenant } from "../reads.ts";
import { specOf, type TenantGateway } from "./api.ts";
import { bindingNameOf } from "./install.ts";

/** Holds the object that has each child's name, whoever owns it. */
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
  kind: Kind;
  object: Obj;
}

export interface Observed {
  root: TenantGateway;
  tenant?: Obj;
  namespace?: Obj;
  seen: Seen;
  /** The gateway owns these under other names, so each is a former class or a copy. */
  otherClasses: IngressClass[];
  /** These are the copies of its other children. */
  copies: Copy[];
}

export async function observe(root: TenantGateway, { read }: Context): Promise<Observed> {
  const [tenant, namespace, classes] = await Promise.all([
    getTenant(read, root.spec.tenant),
    getNamespace(read, GATEWAY_NAMESPACE),
    read.list(IngressClass),
  ]);
  const ingressClass = classes.find(({ metadata }) => metadata.name === specOf(root).ingressClass);
  const [children, copies] =
    namespace && !isTerminating(namespace)
      ? await Promise.all([childrenOf(root, read), copiesOf(root, read)])
      : [{}, []];
  const otherClasses = classes.filter((each) => each !== ingressClass && isOwnedBy(each, root));
  return { root, tenant, namespace, seen: { ingressClass, ...children }, copies, otherClasses };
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
  const labels = { matchLabels: { [APPLICATION_LABEL]: name } };
  const besides = (kind: Kind, child: string, namespace?: string): Promise<Copy[]> =>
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
