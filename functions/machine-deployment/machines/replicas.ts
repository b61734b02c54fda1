import { type EventSpec, patch, runtime, util, type Write } from "lull";
import { type Kind, sameKind } from "lull/kinds";
import { DEFAULTS, FUNCTION_NAME, MAX_SIZE, MachineDeployment, MachineSet, MIN_SIZE, type Owner } from "../api.ts";

/*
 * `spec.replicas` has no default in the schema, since a default would delete Machines when a user removes the field.
 * A pass fills it in instead: the API server refuses to read the scale subresource while it is absent.
 */

const MAX_INT32 = 2 ** 31 - 1;

interface AutoscalerRange {
  min?: number;
  max?: number;
  /** Says why an annotation is ignored. */
  warnings: string[];
}

/**
 * Sets a missing `spec.replicas` to the root's present size. If the status records no size, `counted` is used: the
 * size that the children show, or undefined for a new root.
 */
export function fillReplicas(root: Owner, counted: number | undefined): Write {
  const present = root.status?.desiredReplicas ?? counted;
  const { min, max = MAX_INT32, warnings } = autoscalerRange(root);
  const replicas = Math.min(max, Math.max(min ?? 0, present ?? min ?? DEFAULTS.replicas));
  const sources = ["the present size", "the autoscaler's minimum", "the autoscaler's maximum"];
  const source = sources[[present, min, max].indexOf(replicas)] ?? "the default";
  const event: EventSpec = {
    type: warnings.length > 0 ? "Warning" : "Normal",
    reason: "ReplicasDefaulted",
    message: [`spec.replicas was absent, and is set to ${replicas}, ${source}`, ...warnings].join("; "),
  };
  return { ...patch(kindOf(root), root, { spec: { replicas } }), event, waitsForRestore: true };
}

/**
 * Removes lull as a field manager of `spec.replicas`, if it is one. Otherwise the next server-side apply that has the
 * field would be refused with a conflict.
 */
export function disownReplicas(root: Owner): Write[] {
  const stored = root.metadata.managedFields ?? [];
  const managedFields = stored.map((entry) => {
    const { "f:spec": spec, ...others }: Record<string, unknown> = { ...entry.fieldsV1 };
    if (entry.manager !== runtime.identityOf(FUNCTION_NAME) || !util.isRecord(spec) || !("f:replicas" in spec))
      return entry;
    const { "f:replicas": _replicas, ...rest } = spec;
    return { ...entry, fieldsV1: Object.keys(rest).length > 0 ? { ...others, "f:spec": rest } : others };
  });
  const isManaged = managedFields.some((entry, i) => entry !== stored[i]);
  return isManaged ? [patch(kindOf(root), root, { metadata: { managedFields } })] : [];
}

function kindOf(root: Owner): Kind<unknown> {
  return sameKind(root, MachineSet) ? MachineSet : MachineDeployment;
}

function autoscalerRange({ metadata: { annotations } }: Owner): AutoscalerRange {
  const warnings: string[] = [];
  const [min, max] = [MIN_SIZE, MAX_SIZE].map((key) => {
    const text = annotations?.[key];
    if (text === undefined) return undefined;
    if (/^\+?\d+$/.test(text) && Number(text) <= MAX_INT32) return Number(text);
    warnings.push(`${key} is ignored, since ${util.quote(text)} is not a number of Machines`);
    return undefined;
  });
  return min !== undefined && max !== undefined && min > max
    ? { warnings: [`${MIN_SIZE} is above ${MAX_SIZE}, so both are ignored`] }
    : { min, max, warnings };
}
