import { isLabelKey, isLabelValue, quote, textFaults } from "./names.ts";
import { own } from "./values.ts";

export interface Requirement {
  key: string;
  operator: string;
  values?: string[];
}

export interface Selector {
  matchLabels?: Record<string, string>;
  matchExpressions?: Requirement[];
}

const MAX_SELECTOR_LENGTH = 4096;

/** What is wrong with a selector, each fault starting with the field's path. Check it before any other use. */
export function selectorFaults(selector: Selector, path: string): string[] {
  const faults = [
    ...labelFaults(selector.matchLabels, `${path}.matchLabels`),
    ...(selector.matchExpressions ?? []).flatMap((each, i) =>
      requirementFaults(each, `${path}.matchExpressions[${i}]`),
    ),
  ];
  if (faults.length > 0 || selectorText(selector).length <= MAX_SELECTOR_LENGTH) return faults;
  return [`${path}: is longer than ${MAX_SELECTOR_LENGTH} characters`];
}

export function labelFaults(labels: Record<string, string> | undefined, path: string): string[] {
  return Object.entries(labels ?? {}).flatMap(([key, value]) => syntaxFaults(key, [value], path));
}

function syntaxFaults(key: string, values: string[], path: string): string[] {
  return [
    ...textFaults(path, key, isLabelKey(key), "a label key"),
    ...values.flatMap((value) => textFaults(path, value, isLabelValue(value), "a label value")),
  ];
}

function requirementFaults({ key, operator, values = [] }: Requirement, path: string): string[] {
  const faults = syntaxFaults(key, values, path);
  if (operator === "In" || operator === "NotIn") {
    if (values.length === 0) faults.push(`${path}.values: ${operator} needs at least one value`);
  } else if (operator === "Exists" || operator === "DoesNotExist") {
    if (values.length > 0) faults.push(`${path}.values: ${operator} takes no values`);
  } else {
    faults.push(`${path}.operator: ${quote(operator)} is not In, NotIn, Exists or DoesNotExist`);
  }
  return faults;
}

/** A valid selector as the `labelSelector` of a list. */
export function selectorText({ matchLabels = {}, matchExpressions = [] }: Selector): string {
  const equalities = Object.entries(matchLabels).map(([key, value]) => `${key}=${value}`);
  const expressions = matchExpressions.map(({ key, operator, values = [] }) => {
    if (operator === "Exists") return key;
    if (operator === "DoesNotExist") return `!${key}`;
    // The API server cannot parse a list that ends in two empty values.
    return `${key} ${operator.toLowerCase()} (${[...new Set(values)].join(",")})`;
  });
  return [...equalities.sort(), ...expressions].join(",");
}

export function isEmptySelector({ matchLabels = {}, matchExpressions = [] }: Selector): boolean {
  return Object.keys(matchLabels).length === 0 && matchExpressions.length === 0;
}

/** An empty selector matches everything. */
export function matches(selector: Selector, labels: Record<string, string> | undefined): boolean {
  return (
    Object.entries(selector.matchLabels ?? {}).every(([key, value]) => own(labels, key) === value) &&
    (selector.matchExpressions ?? []).every((each) => meets(each, own(labels, each.key)))
  );
}

function meets({ operator, values = [] }: Requirement, value: string | undefined): boolean {
  if (value === undefined) return operator === "NotIn" || operator === "DoesNotExist";
  return operator === "Exists" || operator === (values.includes(value) ? "In" : "NotIn");
}

/** The `fieldSelector` for one field's value, whatever text that is. */
export function fieldSelector(field: string, value: string): string {
  return `${field}=${value.replace(/[\\,=]/g, "\\$&")}`;
}
