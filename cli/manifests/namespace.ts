import { SYSTEM_NAMESPACE } from "../../shared/api/install.ts";
import { LimitRange, Namespace, NetworkPolicy } from "../../shared/kube/kinds.ts";
import type { Manifest } from "../../shared/kube/objects.ts";
import { manifest } from "./manifest.ts";
import { type InstallOptions, MONITORING_NAMESPACE, settingIn } from "./options.ts";

/** The install's namespace, with the rules for every pod in it. */
export function systemNamespace(options: InstallOptions): Manifest[] {
  const values = ["knative-eventing", "knative-serving", settingIn(options, MONITORING_NAMESPACE)];
  const from = [
    { namespaceSelector: { matchExpressions: [{ key: "kubernetes.io/metadata.name", operator: "In", values }] } },
    // Some classes of Broker run their ingress in the Broker's own namespace.
    { podSelector: {} },
  ];
  // For the containers that Knative adds: queue-proxy, and the adapters, which list whole objects as they start.
  const limits = [
    { type: "Container", defaultRequest: { cpu: "25m", memory: "48Mi" }, default: { cpu: "1", memory: "1Gi" } },
  ];
  const labels = {
    "pod-security.kubernetes.io/enforce": "restricted",
    // Each adapter asks for Istio's sidecar, whose init container is not restricted unless Istio has its CNI plugin.
    "istio-injection": options.mesh ? "enabled" : "disabled",
  };
  return [
    manifest(Namespace, { name: SYSTEM_NAMESPACE, labels }),
    manifest(LimitRange, { name: "defaults" }, { spec: { limits } }),
    ingressPolicy("knative-and-monitoring", {}, { from }),
  ];
}

/** A NetworkPolicy that admits to the selected pods what `rule` allows. */
export function ingressPolicy(name: string, podSelector: object, rule: object): Manifest {
  return manifest(NetworkPolicy, { name }, { spec: { podSelector, policyTypes: ["Ingress"], ingress: [rule] } });
}
