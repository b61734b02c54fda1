import { quote } from "../util/text.ts";
import { getOwn } from "../util/values.ts";
import { isLabelKey, isLabelValue, validateText } from "./names.ts";

export interface Requirement {
  key: string;
  operator: string;
  values?: string[];
}

/** A label selector. */
export interface Selector {
  matchLabels?: Record<string, string>;
  matchExpressions?: Requirement[];
}

const MAX_SELECTOR_LENGTH = 4096;

/** Lists what is wrong with a selector, each error starting with the field's path. Check it before any other use. */
export function validateSelector(selector: Selector, path: string): string[] {
  const errors = [
    ...validateLabels(selector.matchLabels, `${path}.matchLabels`),
    ...(selector.matchExpressions ?? []).flatMap((each, i) =>
      validateRequirement(each, `${path}.matchExpressions[${i}]`),
    ),
  ];
  if (errors.length > 0 || selectorText(selector).length <= MAX_SELECTOR_LENGTH) return errors;
  return [`${path}: is longer than ${MAX_SELECTOR_LENGTH} characters`];
}

/** Lists the keys and values that no label can have, each error starting with `path`. */
export function validateLabels(labels: Record<string, string> | undefined, path: string): string[] {
  return Object.entries(labels ?? {}).flatMap(([key, value]) => validateSyntax(key, [value], path));
}

function validateSyntax(key: string, values: string[], path: string): string[] {
  return [
    ...validateText(path, key, isLabelKey(key), "a label key"),
    ...values.flatMap((value) => validateText(path, value, isLabelValue(value), "a label value")),
  ];
}

function validateRequirement({ key, operator, values = [] }: Requirement, path: string): string[] {
  const errors = validateSyntax(key, values, path);
  if (operator === "In" || operator === "NotIn") {
    if (values.length === 0) errors.push(`${path}.values: ${operator} needs at least one value`);
  } else if (operator === "Exists" || operator === "DoesNotExist") {
    if (values.length > 0) errors.push(`${path}.values: ${operator} takes no values`);
  } else {
    errors.push(`${path}.operator: ${quote(operator)} is not In, NotIn, Exists or DoesNotExist`);
  }
  return errors;
}

/** Gives a valid selector as the `labelSelector` of a list. */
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

/** Says whether a selector has no term, and so matches everything. */
export function isEmptySelector({ matchLabels = {}, matchExpressions = [] }: Selector): boolean {
  return Object.keys(matchLabels).length === 0 && matchExpressions.length === 0;
}

/** Says whether labels match a selector. An empty selector matches everything. */
export function matches(selector: Selector, labels: Record<string, string> | undefined): boolean {
  return (
    Object.entries(selector.matchLabels ?? {}).every(([key, value]) => getOwn(labels, key) === value) &&
    (selector.matchExpressions ?? []).every((each) => meets(each, getOwn(labels, each.key)))
  );
}

function meets({ operator, values = [] }: Requirement, value: string | undefined): boolean {
  if (value === undefined) return operator === "NotIn" || operator === "DoesNotExist";
  return operator === "Exists" || operator === (values.includes(value) ? "In" : "NotIn");
}

/** Gives the `fieldSelector` for one field's value, whatever text that is. */
export function fieldSelector(field: string, value: string): string {
  return `${field}=${value.replace(/[\\,=]/g, "\\$&")}`;
}

/** Selects the objects that have each of these labels, whatever its value. */
export function withLabelKeys(...keys: string[]): Selector {
  return { matchExpressions: keys.map((key) => ({ key, operator: "Exists" })) };
}
