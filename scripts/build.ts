import { statSync } from "node:fs";
import type { BuildOptions, Metafile, Plugin } from "esbuild";
import { packagePath } from "../cli/paths.ts";
import { bundle, bundleServer, REQUIRE_BANNER, replaceFile } from "../cli/project/bundler.ts";
import * as registry from "../functions/index.ts";
import { ADMISSION } from "../shared/server/admission/names.ts";
import { NOTICES_FILE, NOTICES_HEAD, noticeOf } from "./bill/notices.ts";
import { bundledPackages } from "./bill/packages.ts";
import { componentOf, SBOM_FILE, sbomOf } from "./bill/sbom.ts";
import { bundleLibrary, emitTypes } from "./library.ts";
import { idleCuts, RARE_ENTRY, trim } from "./trim.ts";

/** A function's cold start grows with its bundle. */
const MAX_FUNCTION_BYTES = 1_200_000;

/** OpenTelemetry stays in a file of its own, so that it costs nothing unless it is configured. */
const otlpApart: Plugin = {
  name: "otlp-apart",
  setup: ({ onResolve }) =>
    onResolve({ filter: /telemetry\/otlp\.ts$/ }, () => ({ path: "../otlp.cjs", external: true })),
};

const absWorkingDir = packagePath("");

async function server(name: string, contents: string): Promise<Metafile> {
  const outfile = packagePath(`dist/serve/${name}.js`);
  const stdin = { contents, resolveDir: absWorkingDir, loader: "ts" } as const;
  const metafile = await bundleServer(outfile, { absWorkingDir, stdin, plugins: [trim(), otlpApart] });
  if (name !== ADMISSION && statSync(outfile).size > MAX_FUNCTION_BYTES)
    throw new Error(`${outfile} is over ${MAX_FUNCTION_BYTES} bytes: trim the package that grew it`);
  return metafile;
}

function inDist(file: string, options: BuildOptions, mode?: number): Promise<Metafile> {
  return bundle({ absWorkingDir, outfile: `dist/${file}`, format: "cjs", ...options }, mode);
}

function functionEntry(exported: string, name: string): string {
  return `import { ${exported} } from "./functions/${name}/index.ts";
    import { serve } from "./shared/server/serve.ts";
    export const main = () => serve(${exported});`;
}

const ADMISSION_ENTRY = `import * as registry from "./functions/index.ts";
  import { serveAdmission } from "./shared/server/admission/serve.ts";
  export const main = () => serveAdmission(Object.values(registry));`;

const [, ...metafiles] = await Promise.all([
  emitTypes(),
  inDist("rare.cjs", { stdin: { contents: RARE_ENTRY, resolveDir: absWorkingDir } }),
  inDist("otlp.cjs", { entryPoints: ["shared/server/telemetry/otlp.ts"] }),
  inDist("lull.cjs", { entryPoints: ["cli/launch.ts"] }, 0o755),
  inDist("cli.mjs", { entryPoints: ["cli/main.ts"], format: "esm", plugins: [trim()], banner: { js: REQUIRE_BANNER } }),
  bundleLibrary([trim(), otlpApart]),
  server(ADMISSION, ADMISSION_ENTRY),
  ...Object.entries(registry).map(([exported, { name }]) => server(name, functionEntry(exported, name))),
]);

if (idleCuts().length > 0) throw new Error(`scripts/trim.ts has cuts that match no import: ${idleCuts().join(", ")}`);

const bundled = bundledPackages(metafiles, packagePath(""));
replaceFile(packagePath(`dist/${NOTICES_FILE}`), NOTICES_HEAD + bundled.map(noticeOf).join(""));
replaceFile(packagePath(`dist/${SBOM_FILE}`), sbomOf(bundled.map(componentOf)));
