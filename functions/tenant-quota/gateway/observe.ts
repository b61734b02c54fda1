import type { Context, Reader } from "lull";
import {
  ClusterRoleBinding,
  ConfigMap,
  Deployment,
  explainRollout,
  IngressClass,
  isOwnedBy,
  isTerminating,
  type Kind,
  metadataOf,
  type Obj,
  RoleBinding,
  Service,
  ServiceAccount,
  type Unready,
} from "lull/kinds";
import { isLabelValue } from "lull/schema";
import { APPLICATION_LABEL, GATEWAY_NAMESPACE } from "../labels.ts";
import { getNamespace, getTenant } from "../reads.ts";
import { SNIPPET_SWITCH, specOf, type TenantGateway } from "./api.ts";
import { foreignIngressesOf, ingressesOf } from "./foreign.ts";
import { judgeValues, type Verdicts } from "./guards.ts";
import { imageIn } from "./image.ts";
import { withValuesInUse } from "./in-use.ts";
import { bindingNameOf } from "./install.ts";
import { Gateway } from "./kinds.ts";
import { ifOwned } from "./ownership.ts";
import { missingClass } from "./references.ts";
import { isTakenOver } from "./takeover.ts";

/** Holds the object that has the name of each of nginx's children, whoever owns it. */
export interface Seen {
  ingressClass?: IngressClass;
  account?: ServiceAccount;
  clusterBinding?: ClusterRoleBinding;
  binding?: RoleBinding;
  configMap?: ConfigMap;
  deployment?: Deployment;
  service?: Service;
}

export interface Child {
  kind: Kind;
  object: Obj;
}

export interface Observed {
  root: TenantGateway;
  tenant?: Obj;
  namespace?: Obj;
  seen: Seen;
  /** The Gateway that has its name, whoever owns it. */
  gateway?: Gateway;
  /** Says why no Gateway can have the class that it asks for. */
  classAbsence?: string;
  /** Says which values of its spec nginx may not run with. */
  verdicts: Verdicts;
  /** These Ingresses have a snippet annotation. They are read only while a takeover may leave snippets on. */
  snippetIngresses: string[];
  /** Each is `namespace/name`. */
  foreignIngresses: string[];
  /** The gateway owns these under other names, so each is a former class or a copy. */
  otherClasses: IngressClass[];
  /** These are the copies of its other children. */
  copies: Child[];
  /** Says why its own Deployment has not rolled out. */
  unready?: Unready;
}

export async function observe(stored: TenantGateway, { read, settings }: Context): Promise<Observed> {
  const [tenant, namespace, classes, gateway] = await Promise.all([
    getTenant(read, stored.spec.tenant),
    getNamespace(read, GATEWAY_NAMESPACE),
    read.list(IngressClass),
    read.get(Gateway, { namespace: GATEWAY_NAMESPACE, name: stored.metadata.name }),
  ]);
  const [children, copies]: [Seen, Child[]] =
    namespace && !isTerminating(namespace)
      ? await Promise.all([childrenOf(stored, read), copiesOf(stored, gateway !== undefined, read)])
      : [{}, []];
  const root = withValuesInUse(stored, classes, children, gateway);
  const spec = specOf(root);
  const ingressClass = classes.find(({ metadata }) => metadata.name === spec.ingressClass);
  const otherClasses = classes.filter((each) => each !== ingressClass && isOwnedBy(each, root));
  const deployment = ifOwned(children.deployment, root);
  const takenOver = <T extends Obj>(child?: T): T | undefined => (isTakenOver(child, root) ? child : undefined);
  const configMap = takenOver(children.configMap);
  const mayAllowSnippets = configMap && configMap.data?.[SNIPPET_SWITCH] !== "false";
  const [unready, foreignIngresses, snippetIngresses, classAbsence] = await Promise.all([
    deployment && explainRollout(read, deployment),
    ifOwned(ingressClass, root) ? foreignIngressesOf(root, read) : [],
    mayAllowSnippets ? ingressesOf(spec.ingressClass, read, "withSnippets") : [],
    missingClass(spec.gatewayClassName, read),
  ]);
  const inherited = { image: imageIn(takenOver(children.deployment)), configMapData: configMap?.data };
  const seen = { ingressClass, ...children };
  return {
    root,
    tenant,
    namespace,
    seen,
    gateway,
    copies,
    otherClasses,
    unready,
    foreignIngresses,
    classAbsence,
    snippetIngresses,
    verdicts: judgeValues(root, settings, inherited),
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
async function copiesOf(root: TenantGateway, hasGateway: boolean, read: Reader): Promise<Child[]> {
  const { name } = root.metadata;
  if (!isLabelValue(name)) return [];
  const labels = { matchLabels: { [APPLICATION_LABEL]: name } };
  const besides = (kind: Kind, child: string, namespace?: string): Promise<Child[]> =>
    read.list(metadataOf(kind), { namespace, labels }, (object) =>
      object.metadata.name !== child && isOwnedBy(object, root) ? { kind, object } : undefined,
    );
  const lists = await Promise.all([
    ...[ServiceAccount, ConfigMap, Deployment, Service].map((kind) => besides(kind, name, GATEWAY_NAMESPACE)),
    // Listing Gateways fails in a cluster that lacks their CRD.
    hasGateway ? besides(Gateway, name, GATEWAY_NAMESPACE) : [],
    besides(RoleBinding, bindingNameOf(name), GATEWAY_NAMESPACE),
    besides(ClusterRoleBinding, bindingNameOf(name)),
  ]);
  return lists.flat();
}
