import { type EventSpec, identityOf, isRecord, type Kind, patch, quote, type Write } from "../../../shared/index.ts";
import { DEFAULTS, FUNCTION_NAME, MAX_SIZE, MachineDeployment, MachineSet, MIN_SIZE, type Owner } from "../api.ts";

/*
 * `spec.replicas` has no default in the schema, since a default would shrink the pool of whoever gives the field up.
 * A pass fills it in instead: the API server refuses to read the scale subresource while it is absent.
 */

const MAX_INT32 = 2 ** 31 - 1;

interface Range {
  min?: number;
  max?: number;
  /** Why an annotation is ignored. */
  faults: string[];
}

/**
 * The patch that gives a root without `spec.replicas` its present size. `counted` is the size that its children show,
 * for a root whose status records none. It is undefined if the root is new.
 */
export function fillReplicas(root: Owner, counted: number | undefined): Write {
  const present = root.status?.desiredReplicas ?? counted;
  const { min, max = MAX_INT32, faults } = autoscalerRange(root);
  const replicas = Math.min(max, Math.max(min ?? 0, present ?? min ?? DEFAULTS.replicas));
  const source =
    replicas === present
      ? "the present size"
      : replicas === min
        ? "the autoscaler's minimum"
        : replicas === max
          ? "the autoscaler's maximum"
          : "the default";
  const event: EventSpec = {
    type: faults.length > 0 ? "Warning" : "Normal",
    reason: "ReplicasDefaulted",
    message: [`spec.replicas was absent, and is set to ${replicas}, ${source}`, ...faults].join("; "),
  };
  return { ...patch(kindOf(root), root, { spec: { replicas } }), event };
}

/**
 * The patch by which lull stops managing `spec.replicas`, if it does. Otherwise the next server-side apply that has the
 * field would be refused with a conflict.
 */
export function disownReplicas(root: Owner): Write[] {
  const stored = root.metadata.managedFields ?? [];
  const managedFields = stored.map((entry) => {
    const { "f:spec": spec, ...others }: Record<string, unknown> = { ...entry.fieldsV1 };
    if (entry.manager !== identityOf(FUNCTION_NAME) || !isRecord(spec) || !("f:replicas" in spec)) return entry;
    const { "f:replicas": _replicas, ...rest } = spec;
    return { ...entry, fieldsV1: Object.keys(rest).length > 0 ? { ...others, "f:spec": rest } : others };
  });
  const isManaged = managedFields.some((entry, i) => entry !== stored[i]);
  return isManaged ? [patch(kindOf(root), root, { metadata: { managedFields } })] : [];
}

function kindOf(root: Owner): Kind<unknown> {
  return root.kind === MachineSet.kind ? MachineSet : MachineDeployment;
}

function autoscalerRange({ metadata: { annotations } }: Owner): Range {
  const faults: string[] = [];
  const [min, max] = [MIN_SIZE, MAX_SIZE].map((key) => {
    const text = annotations?.[key];
    if (text === undefined) return undefined;
    if (/^\+?\d+$/.test(text) && Number(text) <= MAX_INT32) return Number(text);
    faults.push(`${key} is ignored, since ${quote(text)} is not a number of Machines`);
    return undefined;
  });
  return min !== undefined && max !== undefined && min > max
    ? { faults: [`${MIN_SIZE} is above ${MAX_SIZE}, so both are ignored`] }
    : { min, max, faults };
}
