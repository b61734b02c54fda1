import { quote } from "../util/text.ts";
import { isLabelKey, isLabelValue } from "./names.ts";
import type { Requirement, Selector } from "./selectors.ts";

/** Matches a comma that is outside parentheses. */
const SEPARATOR = /,(?![^(]*\))/;
const EXISTENCE = /^(!?)\s*([^\s!=<>()]+)$/;
const EQUALITY = /^([^\s!=<>()]+)\s*(!=|==?)\s*(\S*)$/;
const SET = /^([^\s!=<>()]+)\s+(in|notin)\s*\(([^()]*)\)$/;
const FORMS = "key=value, key!=value, key in (a,b), key notin (a,b), key or !key";

/** Reads a label selector as `kubectl -l` takes it, except for `<` and `>`. Empty text selects everything. */
export function parseSelector(text: string): Selector {
  if (text.trim() === "") return {};
  return { matchExpressions: text.split(SEPARATOR).map((term) => checked(parseRequirement(term.trim()))) };
}

function parseRequirement(term: string): Requirement {
  const [, not, present] = EXISTENCE.exec(term) ?? [];
  if (present) return { key: present, operator: not ? "DoesNotExist" : "Exists" };
  const [, key, operator, list = ""] = EQUALITY.exec(term) ?? SET.exec(term) ?? [];
  if (!key) throw new Error(`${quote(term)} is not ${FORMS}`);
  const values = list.split(",").map((value) => value.trim());
  return { key, operator: operator === "!=" || operator === "notin" ? "NotIn" : "In", values };
}

function checked(requirement: Requirement): Requirement {
  const { key, values = [] } = requirement;
  if (!isLabelKey(key)) throw new Error(`${quote(key)} is not a label key`);
  const bad = values.find((value) => !isLabelValue(value));
  if (bad !== undefined) throw new Error(`${quote(bad)} is not a label value`);
  return requirement;
}
