import { mkdirSync, renameSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { type BuildOptions, build, type Metafile, type Plugin } from "esbuild";
import { cachePathOf, loadBundle } from "../cli/bundle.ts";
import { LULL_BIN, packagePath } from "../cli/paths.ts";
import * as registry from "../functions/index.ts";
import { ADMISSION } from "../shared/server/admission/names.ts";
import { NOTICES_FILE, NOTICES_HEAD, noticeOf } from "./bill/notices.ts";
import { bundledPackages } from "./bill/packages.ts";
import { componentOf, SBOM_FILE, sbomOf } from "./bill/sbom.ts";
import { idleCuts, RARE_ENTRY, trim } from "./trim.ts";

/** A function's cold start grows with its bundle. */
const MAX_FUNCTION_BYTES = 1_200_000;

/** Replaces a file atomically, because a running `lull dev` may start a function from it at any moment. */
function replaceFile(path: string, contents: Uint8Array | string, mode = 0o644): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.${process.pid}`, contents, { mode });
  renameSync(`${path}.${process.pid}`, path);
}

const metafiles: Metafile[] = [];

async function bundle(outfile: string, options: BuildOptions, mode?: number): Promise<void> {
  const { outputFiles, metafile } = await build({
    absWorkingDir: packagePath(""),
    bundle: true,
    platform: "node",
    target: "node20.19",
    logLevel: "warning",
    ...options,
    outfile,
    write: false,
    metafile: true,
  });
  metafiles.push(metafile);
  for (const { path, contents } of outputFiles) replaceFile(path, contents, mode);
}

/** OpenTelemetry stays in a file of its own, so that it costs nothing unless it is configured. */
const otlpApart: Plugin = {
  name: "otlp-apart",
  setup: ({ onResolve }) =>
    onResolve({ filter: /telemetry\/otlp\.ts$/ }, () => ({ path: "../otlp.cjs", external: true })),
};

/** One file for `lull serve NAME`, in the form that `loadBundle` runs, and its code cache. */
async function bundleServer(name: string, entry: string): Promise<void> {
  const outfile = packagePath(`dist/serve/${name}.js`);
  await bundle(outfile, {
    stdin: { contents: entry, resolveDir: packagePath(""), loader: "ts" },
    format: "cjs",
    plugins: [trim("../rare.cjs"), otlpApart],
    minifyWhitespace: true,
    minifySyntax: true,
    legalComments: "eof",
    supported: { "dynamic-import": false },
    banner: { js: "(function (module, require) {" },
    footer: { js: "})" },
  });
  if (name !== ADMISSION && statSync(outfile).size > MAX_FUNCTION_BYTES)
    throw new Error(`${outfile} is over ${MAX_FUNCTION_BYTES} bytes: trim the package that grew it`);
  replaceFile(cachePathOf(outfile), loadBundle(outfile).codeCache());
}

function functionEntry(exported: string, name: string): string {
  return `import { ${exported} } from "./functions/${name}/index.ts";
    import { serve } from "./shared/server/serve.ts";
    export const main = () => serve(${exported});`;
}

const ADMISSION_ENTRY = `import * as registry from "./functions/index.ts";
  import { serveAdmission } from "./shared/server/admission/serve.ts";
  export const main = () => serveAdmission(Object.values(registry));`;

await Promise.all([
  bundle(packagePath("dist/rare.cjs"), { stdin: { contents: RARE_ENTRY, resolveDir: packagePath("") }, format: "cjs" }),
  bundle(packagePath("dist/otlp.cjs"), { entryPoints: ["shared/server/telemetry/otlp.ts"], format: "cjs" }),
  bundleServer(ADMISSION, ADMISSION_ENTRY),
  bundle(LULL_BIN, { entryPoints: ["cli/launch.ts"], format: "cjs" }, 0o755),
  bundle(packagePath("dist/cli.mjs"), {
    entryPoints: ["cli/main.ts"],
    format: "esm",
    plugins: [trim("./rare.cjs")],
    banner: {
      js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
    },
  }),
  ...Object.entries(registry).map(([exported, { name }]) => bundleServer(name, functionEntry(exported, name))),
]);

if (idleCuts().length > 0) throw new Error(`scripts/trim.ts has cuts that match no import: ${idleCuts().join(", ")}`);

const bundled = bundledPackages(metafiles, packagePath(""));
replaceFile(packagePath(`dist/${NOTICES_FILE}`), NOTICES_HEAD + bundled.map(noticeOf).join(""));
replaceFile(packagePath(`dist/${SBOM_FILE}`), sbomOf(bundled.map(componentOf)));
