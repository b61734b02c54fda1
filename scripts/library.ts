import { execFile } from "node:child_process";
import { readdirSync, rmSync } from "node:fs";
import { promisify } from "node:util";
import type { Metafile, Plugin } from "esbuild";
import { packagePath } from "../cli/paths.ts";
import { bundle, REQUIRE_BANNER, replaceFile } from "../cli/project/bundler.ts";

/* `lib/` holds what users import, and the parts from which `lull build` bundles a project. */

const ENTRY_POINTS = {
  index: "shared/index.ts",
  kinds: "shared/kinds.ts",
  schema: "shared/schema.ts",
  testing: "testing/index.ts",
  serve: "shared/server/serve.ts",
  admission: "shared/server/admission/serve.ts",
  cli: "cli/main.ts",
  build: "cli/project/build.ts",
};

/** Leaves the five functions out. `lull build` puts a project's in the place of the empty `registry.js`. */
const registryApart: Plugin = {
  name: "registry-apart",
  setup: ({ onResolve }) =>
    onResolve({ filter: /functions\/index\.ts$/ }, () => ({ path: "./registry.js", external: true })),
};

export async function bundleLibrary(plugins: Plugin[]): Promise<Metafile> {
  const metafile = await bundle({
    absWorkingDir: packagePath(""),
    entryPoints: ENTRY_POINTS,
    outdir: "lib",
    format: "esm",
    splitting: true,
    chunkNames: "chunk-[hash]",
    external: ["esbuild", "vitest"],
    plugins: [...plugins, registryApart],
    banner: { js: REQUIRE_BANNER },
  });
  replaceFile(packagePath("lib/registry.js"), "export {};\n");
  for (const path of readdirSync(packagePath("lib")).map((file) => `lib/${file}`))
    if (/chunk-\w+\.js$/.test(path) && !metafile.outputs[path]) rmSync(packagePath(path));
  return metafile;
}

/** Writes `lib/types`. It reports no type error: `npm run typecheck` does. */
export async function emitTypes(): Promise<void> {
  await promisify(execFile)(packagePath("node_modules/.bin/tsc"), ["--project", packagePath("tsconfig.types.json")]);
}
