import { util } from "lull";
import { isEmptySelector, matches } from "lull/kinds";
import { validateLabels, validateSelector } from "lull/schema";
import { HASH_LABEL, labelsOf, type MachineDeployment, type Owner, type Template } from "./api.ts";
import { amountOf, type Strategy, strategyOf } from "./deployment/strategy.ts";

const LABELS = "spec.template.metadata.labels";
const ROLLING = "spec.strategy.rollingUpdate";

export function validateSet({ spec: { selector, template } }: Owner): string[] {
  const malformed = [...validateSelector(selector, "spec.selector"), ...validateTemplate(template)];
  if (malformed.length > 0) return malformed;
  if (isEmptySelector(selector)) return ["spec.selector: must not be empty, or it would select every Machine"];
  return matches(selector, labelsOf(template)) ? [] : [`${LABELS}: must match spec.selector`];
}

export function validateDeployment(root: MachineDeployment): string[] {
  const errors = [...validateSet(root), ...validateStrategy(strategyOf(root))];
  const { matchLabels = {}, matchExpressions = [] } = root.spec.selector;
  if (HASH_LABEL in matchLabels || matchExpressions.some(({ key }) => key === HASH_LABEL))
    errors.push(`spec.selector: must not use ${HASH_LABEL}, which differs for each MachineSet`);
  return errors;
}

/** Warns of a number in quotes, which is a percent and was likely meant as a count. */
export function strategyWarnings(root: MachineDeployment): string[] {
  const { maxSurge, maxUnavailable } = strategyOf(root);
  return Object.entries({ maxSurge, maxUnavailable }).flatMap(([field, value]) =>
    typeof value === "string" && !value.endsWith("%")
      ? [`${ROLLING}.${field}: ${util.quote(value)} means ${value}%; for a number of Machines, leave the quotes out`]
      : [],
  );
}

/** Checks even the types in a template, since the CRD stores it as it is sent. */
function validateTemplate(template: Template): string[] {
  const { metadata, spec } = template;
  const maps = { [LABELS]: metadata?.labels, "spec.template.metadata.annotations": metadata?.annotations };
  const notObjects = Object.entries({ "spec.template.metadata": metadata, "spec.template.spec": spec, ...maps })
    .filter(([, value]) => !util.isRecord(value ?? {}))
    .map(([path]) => `${path}: must be an object`);
  if (notObjects.length > 0) return notObjects;
  const notText = Object.entries(maps).flatMap(([path, map]) =>
    Object.entries(map ?? {})
      .filter(([, value]) => typeof value !== "string")
      .map(([key]) => `${path}: the value of ${util.quote(key)} must be a string`),
  );
  return notText.length > 0 ? notText : validateLabels(labelsOf(template), LABELS);
}

function validateStrategy({ type, maxSurge, maxUnavailable }: Strategy): string[] {
  const malformed = Object.entries({ maxSurge, maxUnavailable })
    .filter(([, value]) => !(amountOf(value) >= 0))
    .map(([field]) => `${ROLLING}.${field}: must be a number from 0 up, or a percent such as "25%"`);
  if (malformed.length > 0) return malformed;
  if (String(maxUnavailable).endsWith("%") && amountOf(maxUnavailable) > 100)
    return [`${ROLLING}.maxUnavailable: must not be over 100%`];
  if (type === "RollingUpdate" && amountOf(maxSurge) + amountOf(maxUnavailable) === 0)
    return [`${ROLLING}.maxUnavailable: must not be 0 when maxSurge is 0`];
  return [];
}
