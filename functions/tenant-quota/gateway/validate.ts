import { isDnsLabel, isDnsSubdomain, isLabelValue, validateLabels, validateText } from "lull/schema";
import { validateResources } from "../resources.ts";
import { type GatewaySpec, specOf, type TenantGateway, TYPES } from "./api.ts";
import { validateTag } from "./image.ts";

/** The values that guards.ts refuses depend on what already runs, so they are judged once the children are read. */
export function validateGateway(gateway: TenantGateway): string[] {
  const { name } = gateway.metadata;
  const spec = specOf(gateway);
  const { tenant, gatewayClassName } = spec;
  return [
    ...validateText("metadata.name", name, isDnsLabel(name) && /^[a-z]/.test(name), "a DNS-1035 label"),
    ...validateText("spec.tenant", tenant, tenant !== "" && isLabelValue(tenant), "a label value"),
    ...(gatewayClassName ? validateListeners(spec) : validateNginx(spec)),
  ];
}

function validateListeners({ gatewayClassName, baseDomain, tlsSecretName }: GatewaySpec): string[] {
  const isHostname = baseDomain.startsWith("*.") && isDnsSubdomain(baseDomain.replace("*", "x"));
  return [
    ...Object.entries({ gatewayClassName, tlsSecretName }).flatMap(([field, name]) =>
      name ? validateText(`spec.${field}`, name, isDnsSubdomain(name), "an object name") : [],
    ),
    ...validateText("spec.baseDomain", baseDomain, isHostname, "a domain whose first label, and no other, is *"),
  ];
}

function validateNginx({ type, ingressClass, baseDomain, image, service, workload }: GatewaySpec): string[] {
  return [
    ...validateText("spec.type", type, TYPES.includes(type), TYPES.join(" or ")),
    ...validateText("spec.ingressClass", ingressClass, isDnsSubdomain(ingressClass), "an object name"),
    ...validateText("spec.baseDomain", baseDomain, baseDomain.split(".").includes("*"), "a domain with a * label"),
    ...validateTag(image.tag),
    ...validateLabels(service?.extraLabels, "spec.service.extraLabels"),
    ...validateLabels(workload?.extraLabels, "spec.workload.extraLabels"),
    ...validateResources(workload?.resources?.limits, "spec.workload.resources.limits"),
    ...validateResources(workload?.resources?.requests, "spec.workload.resources.requests"),
  ];
}

/** KubeGems asks only for a `*` label. The domain matters to nothing but an Ingress that has no host. */
export function warnOfBaseDomain({ baseDomain }: GatewaySpec): string[] {
  const isDomain = isDnsSubdomain(baseDomain.replaceAll("*", "x"));
  return validateText("spec.baseDomain", baseDomain, isDomain, "a domain that an Ingress can have as its host");
}
