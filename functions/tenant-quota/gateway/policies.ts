import { Deployment, IngressClass } from "lull/kinds";
import { type AdmissionPolicy, type Settings, userOf } from "lull/schema";
import { GATEWAYS } from "./api.ts";
import { controllerOfClass } from "./deployment.ts";
import { ingressPolicy } from "./ingress-policy.ts";

const BY_LULL = { "from-tenant-quota": `request.userInfo.username == '${userOf("tenant-quota")}'` };
const POD = "object.spec.template.spec";

const classes: AdmissionPolicy = {
  name: "lull-gateway-classes",
  match: [{ kind: IngressClass, on: ["CREATE", "UPDATE", "DELETE"] }],
  when: BY_LULL,
  rules: {
    "tenant-quota may write only the IngressClasses of gateways": `(oldObject == null ? object : oldObject).spec.controller.startsWith('${controllerOfClass("")}')`,
  },
};

/** Pod Security refuses such Pods too, but only while the namespace keeps its label. */
const workloads: AdmissionPolicy = {
  name: "lull-gateway-workloads",
  match: [{ kind: Deployment, on: ["CREATE", "UPDATE"] }],
  when: { ...BY_LULL, "sets-pods": `oldObject == null || ${POD} != oldObject.spec.template.spec` },
  rules: {
    "a gateway may not reach into its Node": [
      ...["hostNetwork", "hostPID", "hostIPC"].map((field) => `!${POD}.?${field}.orValue(false)`),
      `${POD}.?volumes.orValue([]).all(each, !has(each.hostPath))`,
      `(${POD}.containers + ${POD}.?initContainers.orValue([])).all(each, !each.?securityContext.?privileged.orValue(false))`,
    ].join(" && "),
  },
};

export function gatewayPolicies(settings: Settings): AdmissionPolicy[] {
  return settings.get(GATEWAYS) ? [classes, workloads, ingressPolicy] : [];
}
