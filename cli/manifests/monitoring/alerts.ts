import { INSTALL, identityOf, LULL, SYSTEM_NAMESPACE } from "../../../shared/api/install.ts";
import { OVERDUE_SWEEPS } from "../../../shared/knative/lease.ts";
import { ADMISSION } from "../../../shared/server/admission/names.ts";
import { hasAdmission } from "../admission.ts";
import { type InstallOptions, SWEEP, settingIn } from "../options.ts";
import { METRIC } from "./state.ts";

const BY_ROOT = "max by (function, customresource_kind, exported_namespace, name)";
const ROOT =
  "{{ $labels.customresource_kind }}/{{ with $labels.exported_namespace }}{{ . }}/{{ end }}{{ $labels.name }}";

export const GENERATION_LAG = `${BY_ROOT} (${METRIC}_root_generation - ${METRIC}_root_observed_generation)`;

export function leaseAge({ functions }: InstallOptions): string {
  return `time() - max by (lease) (kube_lease_renew_time{lease=~"${functions.map(({ name }) => identityOf(name)).join("|")}"})`;
}

/** A Prometheus rule file. No rule needs a function to be awake. */
export function alertRules(options: InstallOptions): object {
  const overdue = Math.ceil(OVERDUE_SWEEPS * settingIn(options, SWEEP).seconds);
  // The reason label is dropped, so that a root that goes from one bad reason to another keeps its alert.
  const isFalse = (type: string): string => `${BY_ROOT} (${METRIC}_root_condition{type="${type}"}) == 0`;
  const unlessPaused = `unless ${BY_ROOT} (${METRIC}_root_condition{type="Paused"}) == 1`;
  const unswept = options.functions.map(({ name }) => `absent(kube_lease_renew_time{lease="${identityOf(name)}"})`);
  const admissionDown = alert("LullAdmissionDown", "critical", "2m", {
    expr: `max(kube_deployment_status_replicas_available{namespace="${SYSTEM_NAMESPACE}", deployment="${ADMISSION}"}) == 0`,
    summary: "No admission pod is ready, so changes to lull's kinds are refused",
  });

  const rules = [
    alert("LullSweepOverdue", "critical", "1m", {
      expr: `${leaseAge(options)} > ${overdue}`,
      summary: `{{ $labels.lease }} has missed two sweeps; run ${LULL} doctor`,
    }),
    alert("LullNeverSwept", "critical", `${overdue}s`, {
      expr: unswept.join(" or "),
      summary: `{{ $labels.lease }} has never finished a sweep; run ${LULL} doctor`,
    }),
    ...(hasAdmission(options) ? [admissionDown] : []),
    alert("LullPassesFailing", "warning", "10m", {
      expr: `${isFalse("Reconciled")} ${unlessPaused}`,
      summary: `Passes keep failing; run ${LULL} explain ${ROOT}`,
    }),
    alert("LullGenerationLag", "warning", `${overdue}s`, {
      expr: `${GENERATION_LAG} > 0 ${unlessPaused}`,
      summary: `A new spec has not been reconciled; run ${LULL} explain ${ROOT}`,
    }),
    alert("LullRootNotReady", "info", "1h", {
      expr: `${isFalse("Ready")} ${unlessPaused}`,
      summary: `Not Ready for an hour; run ${LULL} explain ${ROOT}`,
    }),
  ];
  return { groups: [{ name: INSTALL, rules }] };
}

function alert(name: string, severity: string, lasts: string, rule: { expr: string; summary: string }): object {
  return { alert: name, expr: rule.expr, for: lasts, labels: { severity }, annotations: { summary: rule.summary } };
}
