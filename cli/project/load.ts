import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { BuildOptions, OutputFile } from "esbuild";
import { apisOf, type FunctionDef } from "../../shared/api/define.ts";
import type { Project } from "../../shared/api/install.ts";
import { crdNameOf } from "../../shared/kube/objects.ts";
import { isRecord, repeatedIn } from "../../shared/util/values.ts";
import { REQUIRE_BANNER, replaceFile } from "./bundler.ts";
import { ENTRY, type ProjectFolder } from "./project.ts";
import { optionsFor } from "./sources.ts";

/** A project's functions, by the name that its entry exports each under. */
export type Exported = Map<string, FunctionDef>;

/** The options that bundle a project's entry for this process to import. */
export function entryOptions(project: ProjectFolder, install: Project | undefined, dist: string): BuildOptions {
  const output = { outfile: join(dist, "functions.mjs"), format: "esm", banner: { js: REQUIRE_BANNER } } as const;
  return { ...optionsFor(project, install), ...output, entryPoints: [ENTRY] };
}

/** Runs that bundle, and so every check of `defineFunction`. */
export async function loadFunctions([output]: OutputFile[]): Promise<Exported> {
  if (!output) throw new Error("it gave no bundle");
  replaceFile(output.path, output.contents);
  const module: object = await import(`${pathToFileURL(output.path).href}?${encodeURIComponent(output.hash)}`);
  const declared = Object.entries(module).filter(([, value]) => isRecord(value) && Array.isArray(value.roots));
  const exported: Exported = new Map(declared);
  const mistake = mistakeAmong(exported);
  if (mistake) throw new Error(mistake);
  return exported;
}

function mistakeAmong(exported: Exported): string | undefined {
  if (exported.size === 0) return "it exports no function: export what defineFunction gives";
  const [plain] = [...exported].find(([, { roots }]) => !roots[0]?.siblings) ?? [];
  if (plain) return `its export ${plain} must come from defineFunction`;
  const functions = [...exported.values()];
  const [name] = repeatedIn(functions.map((fn) => fn.name));
  const [crd] = repeatedIn(functions.flatMap(apisOf).map(crdNameOf));
  return (name && `it exports two functions called ${name}`) ?? (crd && `two of its functions define ${crd}`);
}
