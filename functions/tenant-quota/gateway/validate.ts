import {
  isDnsLabel,
  isDnsSubdomain,
  isLabelValue,
  type Settings,
  validateLabels,
  validateText,
} from "../../../shared/index.ts";
import { validateResources } from "../resources.ts";
import { GATEWAY_IMAGES, specOf, type TenantGateway, TYPES } from "./api.ts";

/** A tag may not have a slash, which would turn the repository into a registry's host and port. */
const TAG = /^\w[\w.-]{0,127}(@sha256:[0-9a-f]{64})?$/;
const IMPLIED_HOST = /^(index\.)?docker\.io\//;

export function validateGateway(gateway: TenantGateway, settings: Settings): string[] {
  const images = settings.get(GATEWAY_IMAGES);
  const { name } = gateway.metadata;
  const { tenant, type, ingressClass, baseDomain, image, service, workload, configMapData } = specOf(gateway);
  const isListed = images.some((each) => each.replace(IMPLIED_HOST, "") === image.repository.replace(IMPLIED_HOST, ""));
  const isClassName = isDnsSubdomain(ingressClass) && isLabelValue(ingressClass);
  return [
    ...validateText("metadata.name", name, isDnsLabel(name) && /^[a-z]/.test(name), "a DNS-1035 label"),
    ...validateText("spec.tenant", tenant, tenant !== "" && isLabelValue(tenant), "a label value"),
    ...validateText("spec.type", type, TYPES.includes(type), TYPES.join(" or ")),
    ...validateText("spec.ingressClass", ingressClass, isClassName, "an object name of at most 63 characters"),
    ...validateText("spec.baseDomain", baseDomain, isWildcardDomain(baseDomain), "a domain with a * label"),
    ...validateText("spec.image.repository", image.repository, isListed, `in the setting ${GATEWAY_IMAGES.name}`),
    ...validateText("spec.image.tag", image.tag, TAG.test(image.tag), "an image tag"),
    ...validateLabels(service?.extraLabels, "spec.service.extraLabels"),
    ...validateLabels(workload?.extraLabels, "spec.workload.extraLabels"),
    ...validateResources(workload?.resources?.limits, "spec.workload.resources.limits"),
    ...validateResources(workload?.resources?.requests, "spec.workload.resources.requests"),
    ...Object.keys(configMapData ?? {})
      // nginx's controller reads its keys in any case.
      .filter((key) => /-snippet$/iu.test(key))
      .map((key) => `spec.configMapData.${key}: snippets are not allowed, since a gateway reads every Secret`),
  ];
}

function isWildcardDomain(domain: string): boolean {
  return domain.split(".").includes("*") && isDnsSubdomain(domain.replaceAll("*", "x"));
}
