import { type Reader, type Risk, runtime, type Upstream, util } from "lull";
import {
  ClusterRoleBinding,
  ConfigMap,
  Deployment,
  isTerminating,
  kubectl,
  kubectlPatch,
  metadataOf,
  nameOf,
  namespacedKind,
  type Obj,
  placeOf,
  removalSteps,
  Service,
  ServiceAccount,
} from "lull/kinds";
import { bindingNameOf } from "./gateway/install.ts";
import { GATEWAY_NAMESPACE } from "./labels.ts";

const NginxIngressController = namespacedKind("networking.kubegems.io/v1beta1", "NginxIngressController");
const NGINX_FINALIZER = "nginxingresscontroller.networking.kubegems.io/finalizer";
/** The nginx operator puts every gateway's ServiceAccount in this one binding. */
const SHARED_BINDING = "ingress-nginx-role";
const IN_GATEWAYS = { namespace: GATEWAY_NAMESPACE };

export const kubeGems: Upstream = {
  name: "KubeGems",
  programs:
    /^(kubegems|(kube)?gems(-local)?-controller(-manager)?|(.+-)?ingress-nginx-operator(-controller-manager)?)$/,
  kinds: [NginxIngressController],
  stop: "scale its controller and its nginx operator to 0, and delete its webhook configurations",
  webhooks: { names: /^(kube)?gems(-local)?-.*webhook/ },
  async leftovers(read) {
    const bindings = new Set(await read.list(metadataOf(ClusterRoleBinding), {}, nameOf));
    const isTakenOver = (gateway: string): boolean => bindings.has(bindingNameOf(gateway));
    return [...(await idleControllers(read, isTakenOver)), ...(await staleSubjects(read, isTakenOver))];
  },
};

/** One that still owns an object is kept, since that reference is how lull knows what it may adopt. */
async function idleControllers(read: Reader, isTakenOver: (gateway: string) => boolean): Promise<Risk[]> {
  const controllers = await runtime.forFindingRoots(read).list(metadataOf(NginxIngressController), IN_GATEWAYS);
  if (controllers.length === 0) return [];
  const lists = await util.mapLimit([Deployment, Service, ConfigMap, ServiceAccount], 4, (kind) =>
    read.list(metadataOf(kind), IN_GATEWAYS, ({ metadata }) => metadata.ownerReferences?.map(({ uid }) => uid)),
  );
  const owners = new Set<string | undefined>(lists.flat(2));
  return controllers
    .filter((each) => isTerminating(each) || (isTakenOver(nameOf(each)) && !owners.has(each.metadata.uid)))
    .map((each) => {
      const what = isTerminating(each)
        ? "is being deleted, and no operator removes its finalizer"
        : "is of no more use, and would hang on its finalizer once its gateway is deleted";
      return { fault: `${each.kind} ${GATEWAY_NAMESPACE}/${nameOf(each)} ${what}`, cure: removalOf(each) };
    });
}

/** The delete comes first, so that the garbage collector has been told to keep the children before the object can go. */
function removalOf(controller: Obj): string {
  const at = placeOf(controller);
  const { finalizers = [] } = controller.metadata;
  const steps = removalSteps("/metadata/finalizers", finalizers, (name) => name === NGINX_FINALIZER);
  return [
    kubectl("delete", NginxIngressController, at, "--cascade=orphan", "--wait=false"),
    ...(steps.length > 0 ? [kubectlPatch(NginxIngressController, at, steps)] : []),
  ].join(" && ");
}

/** A gateway that runs and has no binding of lull's still needs the operator's. */
async function staleSubjects(read: Reader, isTakenOver: (gateway: string) => boolean): Promise<Risk[]> {
  const at = { name: SHARED_BINDING };
  const { subjects = [] } = (await read.get(ClusterRoleBinding, at)) ?? {};
  const running = new Set(await read.list(metadataOf(Deployment), IN_GATEWAYS, nameOf));
  const stale = subjects.filter(
    ({ kind, namespace, name }) =>
      kind === ServiceAccount.kind && namespace === GATEWAY_NAMESPACE && (isTakenOver(name) || !running.has(name)),
  );
  if (stale.length === 0) return [];
  const names = stale.map(({ name }) => `${GATEWAY_NAMESPACE}/${name}`);
  const steps = removalSteps("/subjects", subjects, (subject) => stale.includes(subject));
  return [
    {
      fault: `ClusterRoleBinding ${SHARED_BINDING} still lets these ServiceAccounts read every Secret: ${util.summarize(names, ", ")}`,
      cure:
        stale.length === subjects.length
          ? kubectl("delete", ClusterRoleBinding, at)
          : kubectlPatch(ClusterRoleBinding, at, steps),
    },
  ];
}
