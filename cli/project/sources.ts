import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { BuildOptions, Message, Plugin } from "esbuild";
import type { Project } from "../../shared/api/install.ts";
import { messageOf } from "../../shared/util/errors.ts";
import { packagePath } from "../paths.ts";
import { REQUIRE_BANNER } from "./bundler.ts";
import { ENTRY, type ProjectFolder } from "./project.ts";

/* A project is bundled from its own source and from `lib/`, which holds the runtime with all its packages. */

const ENTRIES: Record<string, string> = { lull: "index", "lull/kinds": "kinds", "lull/schema": "schema" };

export const libPath = (name: string): string => packagePath(`lib/${name}.js`);

/** Gives a line of source that exports some of what the project's entry does. */
export function reexport({ dir }: ProjectFolder, exported: string[]): string {
  const names = exported.map((name, i) => `${JSON.stringify(name)} as f${i}`);
  return `export { ${names.join(", ")} } from ${JSON.stringify(join(dir, ENTRY))};`;
}

/** `install` names the install, which is lull's own without it. `registry` takes the place of lull's five functions. */
export function optionsFor({ dir }: ProjectFolder, install: Project | undefined, registry = ""): BuildOptions {
  const project = install && { name: install.name, version: install.version };
  const define = { LULL_PROJECT: JSON.stringify(project) ?? "undefined" };
  return { absWorkingDir: dir, logLevel: "silent", define, plugins: [runtimeWith(registry)] };
}

function runtimeWith(registry: string): Plugin {
  return {
    name: "lull",
    setup({ onResolve, onLoad }) {
      // The commands and the functions must share one runtime, so it is always that of the lull that is running.
      onResolve({ filter: /^lull(\/|$)/ }, ({ path }) => {
        const entry = ENTRIES[path];
        const text = `a function cannot import ${path}: choose from ${Object.keys(ENTRIES).join(", ")}`;
        return entry ? { path: libPath(entry) } : { errors: [{ text }] };
      });
      onResolve({ filter: /^\.\.\/otlp\.cjs$/ }, () => ({ external: true }));
      onLoad({ filter: /[\\/]lib[\\/][^\\/]+\.js$/ }, ({ path }) => {
        if (path === libPath("registry")) return { contents: registry };
        if (!path.startsWith(packagePath("lib/"))) return undefined;
        return { contents: readFileSync(path, "utf8").slice(REQUIRE_BANNER.length) };
      });
    },
  };
}

/** Gives an error of one line. For a failed build, that is its first mistake and where it is. */
export function inOneLine(cause: unknown): Error {
  const [first] = (cause as { errors?: Message[] } | undefined)?.errors ?? [];
  const { file = ENTRY, line, column = 0 } = first?.location ?? {};
  const text = first?.text ?? messageOf(cause);
  return new Error(`${file}${line ? `:${line}:${column + 1}` : ""}: ${text.split("\n")[0]}`, { cause });
}
