import { Option } from "commander";

const FLAG = "--project";

/** For the help and for completion. The flag itself is taken out before a command sees it. */
export function projectOption(): Option {
  return new Option(`${FLAG} <dir>`, "act on the functions of the project in this folder, and not on lull's own");
}

/** Takes `--project DIR` out of a command line, wherever it stands before `--`. */
export function splitProject(argv: string[]): { args: string[]; dir?: string } {
  const at = argv.findIndex((word) => word === "--" || word === FLAG || word.startsWith(`${FLAG}=`));
  const word = argv[at];
  if (word === undefined || word === "--") return { args: argv };
  const dir = word === FLAG ? argv[at + 1] : word.slice(FLAG.length + 1);
  if (!dir || dir.startsWith("-")) throw new Error(`${FLAG} takes a folder`);
  const rest = splitProject(argv.toSpliced(at, word === FLAG ? 2 : 1));
  if (rest.dir !== undefined) throw new Error(`${FLAG} is given twice`);
  return { args: rest.args, dir };
}
