import {
  ClusterRoleBinding,
  ConfigMap,
  type Context,
  Deployment,
  explainRollout,
  IngressClass,
  isLabelValue,
  isOrphanWith,
  isOwnedBy,
  isTerminating,
  type Kind,
  metadataOf,
  type Obj,
  type Reader,
  RoleBinding,
  Service,
  ServiceAccount,
  type Unready,
} from "../../../shared/index.ts";
import { soleChildName } from "../copies.ts";
import { APPLICATION_LABEL, GATEWAY_NAMESPACE } from "../labels.ts";
import { getNamespace, getTenant } from "../reads.ts";
import { labelsOf, specOf, type TenantGateway, TYPES } from "./api.ts";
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
  /** Says why its own Deployment has not rolled out. */
  unready?: Unready;
}

export async function observe(stored: TenantGateway, { read }: Context): Promise<Observed> {
  const [tenant, namespace, classes] = await Promise.all([
    getTenant(read, stored.spec.tenant),
    getNamespace(read, GATEWAY_NAMESPACE),
    read.list(IngressClass),
  ]);
  const [children, copies]: [Seen, Copy[]] =
    namespace && !isTerminating(namespace)
      ? await Promise.all([childrenOf(stored, read), copiesOf(stored, read)])
      : [{}, []];
  const root = withValuesInUse(stored, classes, children.service);
  const ingressClass = classes.find(({ metadata }) => metadata.name === specOf(root).ingressClass);
  const otherClasses = classes.filter((each) => each !== ingressClass && isOwnedBy(each, root));
  const { deployment } = children;
  const unready = deployment && isOwnedBy(deployment, root) ? await explainRollout(read, deployment) : undefined;
  return { root, tenant, namespace, seen: { ingressClass, ...children }, copies, otherClasses, unready };
}

/** Puts the class and the type that the children have into a status that lacks them, as after a restore. */
function withValuesInUse(root: TenantGateway, classes: Obj[], service: Service | undefined): TenantGateway {
  const labels = labelsOf(root);
  const isChild = service && (isOwnedBy(service, root) || isOrphanWith(service, labels));
  const ingressClass = root.status?.ingressClass ?? soleChildName(root, classes, labels);
  const type = root.status?.type ?? (isChild ? TYPES.find((each) => each === service.spec?.type) : undefined);
  return { ...root, status: { ...root.status, ingressClass, type } };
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
