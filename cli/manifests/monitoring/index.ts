import { INSTALL, identityOf } from "../../../shared/api/install.ts";
import { ClusterRole, ConfigMap, CustomResourceDefinition, namespacedKind } from "../../../shared/kube/kinds.ts";
import type { Manifest } from "../../../shared/kube/objects.ts";
import { toYaml } from "../../yaml.ts";
import { manifest } from "../manifest.ts";
import { type InstallOptions, MONITORING_NAMESPACE, settingIn } from "../options.ts";
import { rulesOf } from "../rbac.ts";
import { alertRules } from "./alerts.ts";
import { dashboard } from "./dashboard.ts";
import { stateMetricsConfig, storedRoots } from "./state.ts";

const PrometheusRule = namespacedKind("monitoring.coreos.com/v1", "PrometheusRule");

/** What the cluster's own kube-state-metrics, Prometheus and Grafana need to know, in their namespace. */
export function monitoring(options: InstallOptions): Manifest[] {
  const { functions } = options;
  const namespace = settingIn(options, MONITORING_NAMESPACE);
  const kinds = [CustomResourceDefinition, ...storedRoots(functions).map(({ kind }) => kind)];
  const rules = rulesOf(kinds.map((kind) => ({ kind, verbs: ["list", "watch"] })));
  const config = { "config.yaml": toYaml([stateMetricsConfig(functions)]) };
  const panels = { [`${INSTALL}.json`]: JSON.stringify(dashboard(options), undefined, 2) };
  return [
    manifest(ClusterRole, { name: identityOf("state-metrics") }, { rules }),
    manifest(ConfigMap, { namespace, name: identityOf("state-metrics") }, { data: config }),
    manifest(
      ConfigMap,
      { namespace, name: identityOf("dashboard"), labels: { grafana_dashboard: "1" } },
      { data: panels },
    ),
    manifest(PrometheusRule, { namespace, name: INSTALL }, { spec: alertRules(options) }),
  ];
}
