import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type BuildResult, build, context, type OutputFile } from "esbuild";
import type { FunctionDef } from "../../shared/api/define.ts";
import type { Project } from "../../shared/api/install.ts";
import { ADMISSION } from "../../shared/server/admission/names.ts";
import { packagePath } from "../paths.ts";
import { bundle, bundleServer, FOR_NODE, REQUIRE_BANNER, replaceFile } from "./bundler.ts";
import { type Exported, entryOptions, loadFunctions } from "./load.ts";
import type { ProjectFolder } from "./project.ts";
import { inOneLine, libPath, optionsFor, reexport } from "./sources.ts";

/** What a function needs beside its bundle. */
const COPIED = ["lull.cjs", "otlp.cjs", "rare.cjs", "THIRD_PARTY_NOTICES.txt"];

/** Makes a folder like lull's own `dist/`, with a project's functions in the place of the five. */
export class ProjectBuild {
  readonly dist: string;
  readonly #project: ProjectFolder;
  readonly #install: Project | undefined;
  #exported: Exported = new Map();
  #hash: string | undefined;

  /** Without `install`, the functions run under the names of lull's own install. */
  constructor(project: ProjectFolder, install: Project | undefined, dist = join(project.dir, "dist")) {
    this.#project = project;
    this.#install = install;
    this.dist = dist;
  }

  get functions(): FunctionDef[] {
    return [...this.#exported.values()];
  }

  /** Reads the declarations. Each other step needs this one first. */
  async load(): Promise<void> {
    const options = entryOptions(this.#project, this.#install, this.dist);
    await explained(build({ ...options, ...FOR_NODE }).then(({ outputFiles }) => this.#load(outputFiles)));
  }

  /** Writes lull's commands for these functions, and gives the file's path. */
  async writeCommands(): Promise<string> {
    const outfile = join(this.dist, "cli.mjs");
    const options = optionsFor(this.#project, this.#install, reexport(this.#project, [...this.#exported.keys()]));
    const banner = { js: REQUIRE_BANNER };
    await explained(bundle({ ...options, entryPoints: [libPath("cli")], outfile, format: "esm", banner }));
    return outfile;
  }

  /** Writes what `lull serve` runs, for each function and for admission. It gives the bundles' paths. */
  async writeServers(): Promise<string[]> {
    const server = async (name: string, exported: string[], lib: string, call: string): Promise<string> => {
      const contents = `import * as registry from ${JSON.stringify(libPath("registry"))};
        import * as lib from ${JSON.stringify(libPath(lib))};
        export const main = () => lib.${call};`;
      const options = optionsFor(this.#project, this.#install, reexport(this.#project, exported));
      const outfile = join(this.dist, "serve", `${name}.js`);
      await explained(bundleServer(outfile, { ...options, stdin: { contents, resolveDir: this.#project.dir } }));
      return outfile;
    };
    const paths = await Promise.all([
      ...[...this.#exported].map(([exported, { name }]) => server(name, [exported], "serve", "serve(registry.f0)")),
      server(ADMISSION, [...this.#exported.keys()], "admission", "serveAdmission(Object.values(registry))"),
    ]);
    for (const file of COPIED) replaceFile(join(this.dist, file), readFileSync(packagePath(`dist/${file}`)));
    // A function that has been renamed must not be left to run.
    for (const path of readdirSync(join(this.dist, "serve")).map((file) => join(this.dist, "serve", file)))
      if (/\.js(\.cache)?$/.test(path) && !paths.includes(path.replace(/\.cache$/, ""))) rmSync(path);
    return paths;
  }

  /** Writes the servers again whenever a source file changes, until the signal aborts. A failed build changes none. */
  async watch({ onBuilt, onError, signal }: Watcher): Promise<void> {
    const rebuild = async ({ errors, outputFiles = [] }: BuildResult): Promise<void> => {
      if (errors.length === 0 && outputFiles[0]?.hash === this.#hash) return;
      try {
        this.#hash = undefined;
        await explained(errors.length > 0 ? Promise.reject({ errors }) : this.#load(outputFiles));
        await this.writeServers();
        await onBuilt(this.functions);
      } catch (error) {
        onError(error);
      }
    };
    // esbuild is not kept waiting, since it throws if Ctrl-C has ended its process before it gets the answer.
    let queue = Promise.resolve();
    const enqueue = (result: BuildResult): void => {
      queue = queue.then(() => rebuild(result));
    };
    const { plugins = [], ...options } = entryOptions(this.#project, this.#install, this.dist);
    const watching = await context({
      ...options,
      ...FOR_NODE,
      plugins: [...plugins, { name: "rebuild", setup: ({ onEnd }) => onEnd(enqueue) }],
    });
    if (signal.aborted) return watching.dispose();
    signal.addEventListener("abort", () => void watching.dispose().catch(() => {}));
    await watching.watch();
  }

  async #load(outputFiles: OutputFile[]): Promise<void> {
    this.#exported = await loadFunctions(outputFiles);
    this.#hash = outputFiles[0]?.hash;
  }
}

export interface Watcher {
  onBuilt(functions: FunctionDef[]): Promise<void>;
  onError(error: unknown): void;
  signal: AbortSignal;
}

function explained<T>(step: Promise<T>): Promise<T> {
  return step.catch((cause) => Promise.reject(inOneLine(cause)));
}
