import type { Argument, Command, Option } from "commander";
import { isSingleton } from "../../../shared/api/crd.ts";
import { ADMISSION } from "../../../shared/server/admission/names.ts";
import { sortedUnique } from "../../../shared/util/values.ts";
import { featureNames, installSettings } from "../../manifests/options.ts";
import { FUNCTIONS } from "../../registry.ts";
import { ROOTS } from "../cluster/target.ts";
import { ROLLOUT_KINDS } from "../rollout.ts";

export interface Candidate {
  word: string;
  description?: string;
}

/** With `files`, the shell completes a file's name. */
export type Candidates = Candidate[] | "files";

const FUNCTION_NAMES = FUNCTIONS.map(({ name }) => name);

/** The values of the flags that take more than a fixed choice. None of them is read from a cluster. */
const FLAG_VALUES: Record<string, (typed: string) => string[]> = {
  "--functions": (typed) => nextInList(typed, FUNCTION_NAMES),
  "--without": (typed) => nextInList(typed, featureNames()),
  "--memory": () => [...FUNCTION_NAMES, ADMISSION].map((name) => `${name}=`),
  "--min-scale": () => FUNCTION_NAMES.map((name) => `${name}=`),
  "--set": () => sortedUnique(installSettings(FUNCTIONS).map(({ name }) => `${name}=`)),
  "--broker": () => ["memory", "kafka", "existing:"],
};

export function valuesOfOption({ long = "", flags, argChoices }: Option, typed: string): Candidates {
  if (/<file>/.test(flags) || long === "--dir") return "files";
  const isRoot = flags.includes("KIND/NAME");
  return (argChoices ?? FLAG_VALUES[long]?.(typed) ?? (isRoot ? rootPrefixes() : [])).map((word) => ({ word }));
}

export function valuesOfArgument(argument: Argument, command: Command): Candidates {
  return (argument.argChoices ?? wordsFor(argument, command)).map((word) => ({ word }));
}

function wordsFor(argument: Argument, command: Command): string[] {
  if (argument.name() === "function") return [...FUNCTION_NAMES, ...(command.name() === "serve" ? [ADMISSION] : [])];
  if (command.parent?.name() === "rollout") return ROLLOUT_KINDS.map(({ kind }) => `${kind.toLowerCase()}/`);
  return `${argument.name()} ${argument.description}`.includes("KIND/NAME") ? rootPrefixes() : [];
}

function rootPrefixes(): string[] {
  return ROOTS.map(({ def: { kind } }) => (isSingleton(kind) ? kind.kind : `${kind.kind.toLowerCase()}/`));
}

/** Completes the last item of a comma-separated list with the names that the list lacks. */
function nextInList(typed: string, names: string[]): string[] {
  const earlier = typed.split(",").slice(0, -1);
  return names.filter((name) => !earlier.includes(name)).map((name) => [...earlier, name].join(","));
}
