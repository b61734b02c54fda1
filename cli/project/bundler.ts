import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { type BuildOptions, build, type Metafile } from "esbuild";
import { cachePathOf, loadBundle } from "../bundle.ts";

/* lull's own functions and a project's are bundled the same way, so they start equally fast. */

export const FOR_NODE = { bundle: true, platform: "node", target: "node20.19", write: false } as const;

/** Gives an ES module the `require` that its CommonJS parts need, with the paths of a function's bundle. */
export const REQUIRE_BANNER =
  'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(new URL("../dist/serve/", import.meta.url));';

/** Replaces a file atomically, because a running `lull dev` may start a function from it at any moment. */
export function replaceFile(path: string, contents: Uint8Array | string, mode = 0o644): void {
  mkdirSync(dirname(path), { recursive: true });
  const scratch = `${path}.${crypto.randomUUID()}.tmp`;
  writeFileSync(scratch, contents, { mode });
  renameSync(scratch, path);
}

export async function bundle(options: BuildOptions, mode?: number): Promise<Metafile> {
  const { outputFiles, metafile } = await build({ ...options, ...FOR_NODE, metafile: true });
  for (const { path, contents } of outputFiles) replaceFile(path, contents, mode);
  return metafile;
}

/** Writes one file for `lull serve NAME`, in the form that `loadBundle` runs, and its code cache. */
export async function bundleServer(outfile: string, options: BuildOptions): Promise<Metafile> {
  const metafile = await bundle({
    ...options,
    outfile,
    format: "cjs",
    minifyWhitespace: true,
    minifySyntax: true,
    legalComments: "eof",
    supported: { "dynamic-import": false },
    banner: { js: "(function (module, require) {" },
    footer: { js: "})" },
  });
  replaceFile(cachePathOf(outfile), loadBundle(outfile).codeCache());
  return metafile;
}
