import * as registry from "../functions/index.ts";
import type { FunctionDef } from "../shared/api/define.ts";
import { compareText, quote } from "../shared/util/text.ts";

/** lull's five functions, or a project's in the commands that are bundled for it. */
export const FUNCTIONS: FunctionDef[] = Object.values(registry).sort((a, b) => compareText(a.name, b.name));

export function functionNamed(name: string, among = FUNCTIONS): FunctionDef {
  const fn = among.find((each) => each.name === name);
  if (!fn)
    throw new Error(`there is no function ${quote(name)}: choose from ${among.map((each) => each.name).join(", ")}`);
  return fn;
}

/** The functions of a `--functions a,b` flag, in the registry's order. Without the flag, all of them. */
export function functionsIn(list: string | undefined, among = FUNCTIONS): FunctionDef[] {
  if (list === undefined) return among;
  const chosen = list.split(",").map((name) => functionNamed(name.trim(), among));
  return among.filter((fn) => chosen.includes(fn));
}
