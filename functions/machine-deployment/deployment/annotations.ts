import { condition, type PlannedCondition, util } from "lull";
import { oneOf, parseDuration, textThat } from "lull/schema";
import {
  DELETE_POLICIES,
  DELETE_POLICY,
  type DeletePolicy,
  MAX_UNHEALTHY,
  type MachineDeployment,
  STARTUP_TIMEOUT,
  UNHEALTHY_AFTER,
} from "../api.ts";

/* These options are annotations, since Kubermatic's webhook drops the spec fields that it does not know. */

export const INVALID_ANNOTATION = "InvalidAnnotation";
const DEFAULT_MAX_UNHEALTHY = "40%";

/** Says when a dead Machine is replaced. At least one of the two times is set. */
export interface HealthPolicy {
  unhealthyAfterMs?: number;
  startupTimeoutMs?: number;
  /** A whole number, or a percent. */
  maxUnhealthy: string;
}

interface Options {
  deletePolicy?: DeletePolicy;
  health?: HealthPolicy;
  /** Names each annotation that cannot be read, and says what follows. */
  errors: string[];
}

export function optionsOf({ metadata: { annotations } }: MachineDeployment): Options {
  const errors: string[] = [];
  function read<V>(key: string, parse: (text: string) => V, consequence = "no Machine is replaced"): V | undefined {
    const text = annotations?.[key];
    try {
      return text === undefined ? undefined : parse(text.trim());
    } catch (error) {
      errors.push(`${key}: ${util.messageOf(error)}, so ${consequence}`);
      return undefined;
    }
  }
  const unhealthyAfterMs = read(UNHEALTHY_AFTER, parseTimeout);
  const startupTimeoutMs = read(STARTUP_TIMEOUT, parseTimeout);
  const maxUnhealthy = read(MAX_UNHEALTHY, parseAmount) ?? DEFAULT_MAX_UNHEALTHY;
  const heals = errors.length === 0 && (unhealthyAfterMs ?? startupTimeoutMs) !== undefined;
  const health = heals ? { unhealthyAfterMs, startupTimeoutMs, maxUnhealthy } : undefined;
  return { health, deletePolicy: read(DELETE_POLICY, parsePolicy, "it is ignored") as DeletePolicy, errors };
}

export function annotationConditions(root: MachineDeployment): PlannedCondition[] {
  const { errors } = optionsOf(root);
  return errors.length > 0 ? [condition(INVALID_ANNOTATION, true, "Unreadable", errors.join("; "))] : [];
}

function parseTimeout(text: string): number {
  return parseDuration(textThat((each) => parseDuration(each) >= 1000, "1s or more")(text));
}

const parseAmount = textThat((text) => /^(\d{1,9}|(100|\d\d?)%)$/.test(text), "a number, or a percent up to 100%");
const parsePolicy = oneOf(...DELETE_POLICIES);
