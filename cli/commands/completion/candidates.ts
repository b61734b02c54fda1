import type { Command, Option } from "commander";
import { type Candidate, type Candidates, valuesOfArgument, valuesOfOption } from "./values.ts";

/** Where the words before the last one have led. */
interface Position {
  command: Command;
  /** How many of its arguments are given. */
  given: number;
  /** The flag that still needs its value. */
  open?: Option;
}

/** Lists what the last of the words that follow `lull` may become. */
export function candidatesFor(program: Command, words: string[]): Candidates {
  const typed = words.at(-1) ?? "";
  const found = allAt(words.slice(0, -1).reduce(advance, { command: program, given: 0 }), typed);
  return found === "files" ? found : found.filter(({ word }) => word.startsWith(typed));
}

function advance({ command, given, open }: Position, word: string): Position {
  if (open) return { command, given };
  if (word.startsWith("-")) {
    const option = optionCalled(command, word);
    return { command, given, open: option?.required ? option : undefined };
  }
  // `help COMMAND` takes the names of the commands.
  if (word === "help" && command.commands.length > 0) return { command, given };
  const inner = given === 0 ? command.commands.find((each) => each.name() === word) : undefined;
  return inner ? { command: inner, given } : { command, given: given + 1 };
}

function allAt({ command, given, open }: Position, typed: string): Candidates {
  if (open) return valuesOfOption(open, typed);
  const [, flag, value = ""] = /^(--[^=]+)=(.*)$/s.exec(typed) ?? [];
  if (flag) {
    const option = optionCalled(command, flag);
    const values = option ? valuesOfOption(option, value) : [];
    return values === "files" ? values : values.map((each) => ({ ...each, word: `${flag}=${each.word}` }));
  }
  if (typed.startsWith("-")) return flagsOf(command, typed);
  if (command.commands.length > 0) return given > 0 ? [] : commandsOf(command);
  const { registeredArguments: all } = command;
  const argument = all[given] ?? all.find(({ variadic }) => variadic);
  return argument ? valuesOfArgument(argument, command) : flagsOf(command, typed);
}

function optionCalled({ options }: Command, flag: string): Option | undefined {
  return options.find(({ long, short }) => flag === long || flag === short);
}

function commandsOf(command: Command): Candidate[] {
  const inner = command.createHelp().visibleCommands(command);
  return inner.map((each) => ({ word: each.name(), description: each.description() }));
}

/** Lists each flag once: by its long name, unless the short one has been typed. */
function flagsOf(command: Command, typed: string): Candidate[] {
  const options = command.createHelp().visibleOptions(command);
  return options.map(({ long, short = "", description }) => ({
    word: (short && short === typed) || !long ? short : long,
    description,
  }));
}
