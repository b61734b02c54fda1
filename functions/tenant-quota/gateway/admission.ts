import { type Context, type Reader, type RootAdmission, util } from "lull";
import { conditionOf, Deployment, Ingress, isRestored, isTerminating, keyOf, keyText } from "lull/kinds";
import { specToStore } from "../api.ts";
import { GATEWAY_NAMESPACE } from "../labels.ts";
import { getTenant } from "../reads.ts";
import { Tenant } from "../tenant/api.ts";
import { NO_TENANT, SNIPPET_SWITCH, specOf, type TenantGateway } from "./api.ts";
import { ingressesOf } from "./foreign.ts";
import { type Inherited, judgeValues, UNSAFE_VALUES } from "./guards.ts";
import { imageText, vulnerabilityOf } from "./image.ts";
import { getDeployment, nginxOf, withValuesInUse } from "./in-use.ts";
import { classOf, hasHttp2, needsHttp2 } from "./ingress.ts";
import { GatewayClass } from "./kinds.ts";
import { missingClass, missingTenant } from "./references.ts";
import { warnOfBaseDomain } from "./validate.ts";

/** `type` and `ingressClass` are nginx's too, but admission stores them unasked, so they get no warning. */
const NGINX_FIELDS = ["replicas", "image", "service", "workload", "configMapData"] as const;

export const admission: RootAdmission<TenantGateway> = {
  rbac: [
    { kind: Tenant, verbs: ["get"] },
    { kind: Ingress, verbs: ["list"] },
    { kind: GatewayClass, verbs: ["get"] },
    { kind: Deployment, verbs: ["get"], namespace: GATEWAY_NAMESPACE },
  ],
  defaults(root, isUpdate) {
    // The image is never stored: only the Deployment can tell a new gateway from one that already runs.
    const { image, gatewayClassName } = root.spec ?? {};
    const spec = { ...specOf(root), image, gatewayClassName };
    const unused = gatewayClassName && { type: root.spec.type, ingressClass: root.spec.ingressClass };
    return specToStore(root, { ...spec, ...unused }, ["type", "ingressClass"], isUpdate);
  },
  async check(root, old, ctx) {
    const { gateway } = await asRunning(root, ctx);
    if (specOf(gateway).gatewayClassName) return [];
    // A backup comes back in any order, so a restored gateway may be ahead of the children that its values rest on.
    const isEarly = !old && isRestored(root);
    return [
      ...(isEarly ? [] : judgeValues(gateway, ctx.settings, toleratedIn(old)).refused),
      ...(await checkGrpc(root, ctx.read)),
    ];
  },
  async warnings(root, ctx) {
    const { gateway, nginx } = await asRunning(root, ctx);
    const ofKind = specOf(gateway).gatewayClassName
      ? gatewayWarnings(gateway, nginx, ctx.read)
      : nginxWarnings(gateway);
    return (await Promise.all([tenantWarnings(root, ctx.read), ofKind])).flat();
  },
};

/** Gives the gateway with the image that its Deployment runs, and that Deployment. */
async function asRunning(root: TenantGateway, ctx: Context): Promise<{ gateway: TenantGateway; nginx?: Deployment }> {
  const deployment = await ctx.once("deployment", () => getDeployment(root, ctx.read));
  return { gateway: withValuesInUse(root, [], { deployment }), nginx: nginxOf(root, deployment) };
}

/** Gives the values that an update may keep, since a pass has found that they come from KubeGems. */
function toleratedIn(old: TenantGateway | undefined): Inherited {
  if (!old || !conditionOf(old, UNSAFE_VALUES)) return {};
  const { image, configMapData } = specOf(old);
  return { image: imageText(image), configMapData };
}

async function tenantWarnings(gateway: TenantGateway, read: Reader): Promise<string[]> {
  const name = gateway.spec.tenant;
  const tenant = name === NO_TENANT ? undefined : await getTenant(read, name);
  return tenant && isTerminating(tenant)
    ? [`spec.tenant: Tenant ${name} is being deleted`]
    : missingTenant(gateway, tenant);
}

function nginxWarnings(gateway: TenantGateway): string[] {
  const { image, configMapData, tlsSecretName } = specOf(gateway);
  const flaw = vulnerabilityOf(imageText(image));
  const hasSnippets = (configMapData?.[SNIPPET_SWITCH] ?? "false") !== "false";
  return [
    flaw && `spec.image: ${flaw.fault}: ${flaw.cure}`,
    hasSnippets && `spec.configMapData.${SNIPPET_SWITCH} is ignored: lull never turns snippets on`,
    ...warnOfBaseDomain(specOf(gateway)),
    tlsSecretName && "spec.tlsSecretName is ignored without spec.gatewayClassName",
  ].flatMap((warning) => warning || []);
}

async function gatewayWarnings(gateway: TenantGateway, nginx: Deployment | undefined, read: Reader): Promise<string[]> {
  const { gatewayClassName, ingressClass } = specOf(gateway);
  const [absence, served] = await Promise.all([
    missingClass(gatewayClassName, read),
    nginx ? ingressesOf(ingressClass, read) : [],
  ]);
  const ignored = NGINX_FIELDS.filter((field) => (gateway.spec[field] ?? undefined) !== undefined).map(
    (field) => `spec.${field}`,
  );
  return [
    absence,
    ignored.length > 0 && `spec.gatewayClassName: a Gateway ignores ${ignored.join(", ")}`,
    served.length > 0 &&
      `spec.gatewayClassName: once the Gateway is programmed, nothing serves the Ingresses ${util.summarize(served, ", ")}`,
  ].flatMap((warning) => warning || []);
}

async function checkGrpc(gateway: TenantGateway, read: Reader): Promise<string[]> {
  if (hasHttp2(gateway)) return [];
  const { ingressClass } = specOf(gateway);
  const [first] = await read.list(Ingress, {}, (each) =>
    classOf(each) === ingressClass && needsHttp2(each) ? keyText(keyOf(each)) : undefined,
  );
  return first ? [`spec.configMapData.http2: must be "true", since ${first} serves gRPC`] : [];
}
