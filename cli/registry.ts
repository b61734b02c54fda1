import * as registry from "../functions/index.ts";
import type { FunctionDef } from "../shared/api/define.ts";
import { compareText, quote } from "../shared/util/text.ts";

export const FUNCTIONS: FunctionDef[] = Object.values(registry).sort((a, b) => compareText(a.name, b.name));

export function functionNamed(name: string): FunctionDef {
  const fn = FUNCTIONS.find((each) => each.name === name);
  if (!fn)
    throw new Error(
      `there is no function ${quote(name)}: choose from ${FUNCTIONS.map((each) => each.name).join(", ")}`,
    );
  return fn;
}

/** The functions of a `--functions a,b` flag, in the registry's order. Without the flag, all of them. */
export function functionsIn(list: string | undefined): FunctionDef[] {
  if (list === undefined) return FUNCTIONS;
  const chosen = list.split(",").map((name) => functionNamed(name.trim()));
  return FUNCTIONS.filter((fn) => chosen.includes(fn));
}
