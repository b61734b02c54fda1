import { Command } from "commander";
import { installOf } from "./manifests/install.ts";
import { DEFAULT_IMAGE, installOptions } from "./manifests/options.ts";
import { functionsIn } from "./registry.ts";
import { toYaml } from "./yaml.ts";

interface Flags {
  functions?: string;
  image: string;
  set?: string[];
  admission: boolean;
  nodeEvents: boolean;
}

export function manifestsCommand(): Command {
  return new Command("manifests")
    .description("print the whole install as YAML, for kubectl apply -f -")
    .option("--functions <a,b>", "install only these functions")
    .option("--image <ref>", "the image to run", DEFAULT_IMAGE)
    .option("--set <KEY=VALUE>", "a setting; may be repeated", (value, all: string[] = []) => [...all, value])
    .option("--no-admission", "leave out the admission server and its webhooks")
    .option("--no-node-events", "let sites sleep through changes to Nodes, which then wait for the sweep")
    .action(({ functions, set = [], ...flags }: Flags) => {
      const options = installOptions({
        ...flags,
        functions: functionsIn(functions),
        settings: Object.fromEntries(set.map(parsePair)),
      });
      process.stdout.write(toYaml(installOf(options).flatMap(({ objects }) => objects)));
    });
}

function parsePair(text: string): [string, string] {
  const at = text.indexOf("=");
  if (at < 1) throw new Error("--set takes KEY=VALUE");
  return [text.slice(0, at), text.slice(at + 1)];
}
