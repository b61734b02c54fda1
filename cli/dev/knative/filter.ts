import type { Filter, Trigger } from "../../../shared/knative/kinds.ts";

export type Attributes = Record<string, string | undefined>;
export type Test = (attributes: Attributes) => boolean;

/** A Trigger's filter, with Knative's quirks: `filters` overrides `filter`, and whatever is empty matches everything. */
export function compileTrigger({ spec }: Trigger): Test {
  return compile(spec.filters?.length ? { all: spec.filters } : { exact: spec.filter?.attributes ?? {} });
}

function compile({ exact, prefix, suffix, all, any, not, cesql }: Filter): Test {
  const each = (wanted: Record<string, string>, test: (value: string, text: string) => boolean): Test => {
    const pairs = Object.entries(wanted).filter(([, text]) => text !== "");
    return (attributes) =>
      pairs.every(([name, text]) => attributes[name] !== undefined && test(attributes[name], text));
  };
  if (exact) return each(exact, (value, text) => value === text);
  if (prefix) return each(prefix, (value, text) => value.startsWith(text));
  if (suffix) return each(suffix, (value, text) => value.endsWith(text));
  if (cesql) return compileCesql(cesql);
  if (not) {
    const test = compile(not);
    return (attributes) => !test(attributes);
  }
  const tests = (all ?? any ?? []).map(compile);
  return (attributes) =>
    all || tests.length === 0 ? tests.every((test) => test(attributes)) : tests.some((test) => test(attributes));
}

/** The part of CESQL that lull writes: `=`, `IN`, `NOT IN`, brackets, and AND and OR, of which neither binds tighter. */
export function compileCesql(expression: string): Test {
  const tokens = (expression.match(/'[^']*'|\w+|\S/g) ?? []).reverse();
  const take = (token: string): boolean => tokens.at(-1) === token && tokens.pop() !== undefined;
  const need = (found: unknown): void => {
    if (!found) throw new Error(`cannot read CESQL at ${tokens.at(-1) ?? "its end"}`);
  };
  function text(): string {
    need(/^'.*'$/.test(tokens.at(-1) ?? ""));
    return tokens.pop()?.slice(1, -1) ?? "";
  }
  function comparison(): Test {
    const name = tokens.pop() ?? "";
    if (take("=")) {
      const value = text();
      return (attributes) => attributes[name] === value;
    }
    const negated = take("NOT");
    need(take("IN") && take("("));
    const values = new Set([text()]);
    while (take(",")) values.add(text());
    need(take(")"));
    return (attributes) => attributes[name] !== undefined && values.has(attributes[name]) !== negated;
  }
  function term(): Test {
    if (!take("(")) return comparison();
    const inner = chain();
    need(take(")"));
    return inner;
  }
  function chain(): Test {
    const left = term();
    const and = take("AND");
    if (!and && !take("OR")) return left;
    const right = chain();
    return (attributes) => (and ? left(attributes) && right(attributes) : left(attributes) || right(attributes));
  }
  const test = chain();
  need(tokens.length === 0);
  return test;
}
