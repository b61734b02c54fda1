import {
  isDnsLabel,
  isDnsSubdomain,
  isLabelValue,
  type Settings,
  validateLabels,
  validateText,
} from "../../../shared/index.ts";
import { validateResources } from "../resources.ts";
import { type GatewaySpec, specOf, type TenantGateway, TYPES } from "./api.ts";
import { validateRepository, validateTag } from "./image.ts";

export function validateGateway(gateway: TenantGateway, settings: Settings): string[] {
  const { name } = gateway.metadata;
  const spec = specOf(gateway);
  const { tenant, gatewayClassName } = spec;
  return [
    ...validateText("metadata.name", name, isDnsLabel(name) && /^[a-z]/.test(name), "a DNS-1035 label"),
    ...validateText("spec.tenant", tenant, tenant !== "" && isLabelValue(tenant), "a label value"),
    ...(gatewayClassName ? validateListeners(spec) : validateNginx(gateway, settings)),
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

function validateNginx(gateway: TenantGateway, settings: Settings): string[] {
  const { type, ingressClass, baseDomain, image, service, workload, configMapData = {} } = specOf(gateway);
  const isClassName = isDnsSubdomain(ingressClass) && isLabelValue(ingressClass);
  return [
    ...validateText("spec.type", type, TYPES.includes(type), TYPES.join(" or ")),
    ...validateText("spec.ingressClass", ingressClass, isClassName, "an object name of at most 63 characters"),
    ...validateText("spec.baseDomain", baseDomain, isWildcardDomain(baseDomain), "a domain with a * label"),
    // A repository that the spec leaves out depends on the Deployment, so it is checked once that has been read.
    ...(gateway.spec?.image?.repository ? validateRepository(image.repository, settings) : []),
    ...validateTag(image.tag),
    ...validateLabels(service?.extraLabels, "spec.service.extraLabels"),
    ...validateLabels(workload?.extraLabels, "spec.workload.extraLabels"),
    ...validateResources(workload?.resources?.limits, "spec.workload.resources.limits"),
    ...validateResources(workload?.resources?.requests, "spec.workload.resources.requests"),
    ...Object.entries(configMapData).flatMap(([key, value]) => validateSetting(key, value)),
  ];
}

function validateSetting(key: string, value: string): string[] {
  const path = `spec.configMapData.${key}`;
  // nginx's controller reads its keys in any case.
  if (/-snippet$/iu.test(key)) return [`${path}: snippets are not allowed, since a gateway reads every Secret`];
  return /\p{Cc}/u.test(value) ? [`${path}: must be one line with no control character (in YAML, use >-)`] : [];
}

function isWildcardDomain(domain: string): boolean {
  return domain.split(".").includes("*") && isDnsSubdomain(domain.replaceAll("*", "x"));
}
