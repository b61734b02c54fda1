import { posix } from "node:path";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";
import { util } from "lull";
import { ReleaseError } from "../failure.ts";

/** A chart's files, by path. A subchart that came as an archive is a tree of its own. */
export type Tree = Map<string, Uint8Array | Tree>;

export const MAX_CHART_MIB = 16;
const MAX_UNPACKED_MIB = 32;
const MAX_NESTING = 16;
/** Helm opens these, and ignores a subchart whose name begins with a dot or an underscore. */
const SUBCHART_ARCHIVE = /^(charts\/[^/_.][^/]*\/)*charts\/[^/_.][^/]*\.tgz$/;
const SUBCHART_FOLDERS = /^(charts\/[^/]+\/)*/;

/** Opens a chart's archive, or the subcharts' archives among its files. Nothing is written to disk. */
export async function unpack(chart: Uint8Array | Map<string, Uint8Array>): Promise<Tree> {
  let bytesLeft = MAX_UNPACKED_MIB * 2 ** 20;
  async function filesOf(archive: Uint8Array): Promise<Map<string, Uint8Array>> {
    const tar = await promisify(gunzip)(archive, { maxOutputLength: Math.max(bytesLeft, 1) });
    bytesLeft -= tar.length;
    return filesInTar(tar);
  }
  async function treeOf(source: typeof chart, nesting: number): Promise<Tree> {
    if (nesting > MAX_NESTING) throw new Error(`it has over ${MAX_NESTING} levels of archives`);
    const tree: Tree = new Map();
    for (const [path, content] of source instanceof Map ? source : await filesOf(source))
      tree.set(path, SUBCHART_ARCHIVE.test(path) ? await treeOf(content, nesting + 1) : content);
    return tree;
  }
  try {
    return await treeOf(chart, 0);
  } catch (error) {
    const why = error instanceof RangeError ? `it is larger than ${MAX_UNPACKED_MIB} MiB` : util.messageOf(error);
    throw new ReleaseError("SourceError", `cannot unpack the chart: ${why}`);
  }
}

async function filesInTar(tar: Buffer): Promise<Map<string, Uint8Array>> {
  const entries = (await import("tar-stream")).extract();
  entries.end(tar);
  const files = new Map<string, Uint8Array>();
  for await (const entry of entries) {
    const { name, type } = entry.header;
    const content = await buffer(entry);
    if (type === "directory") continue;
    // As in helm, the first folder's name does not count, and Windows may have written the rest.
    const path = posix.normalize(name.split(/[/\\]/).slice(1).join("/"));
    if (/^(\/|\.$|\.\.)/.test(path)) throw new Error(`${util.quote(name)} lies outside the chart's folder`);
    files.set(path.replace(/\/$/, ""), content);
  }
  return files;
}

/** Gives a tree's files, with each subchart that was an archive as an archive again. */
export async function filesIn(tree: Tree): Promise<Map<string, Uint8Array>> {
  const files = new Map<string, Uint8Array>();
  for (const [path, content] of tree) files.set(path, content instanceof Map ? await pack(content) : content);
  return files;
}

export async function pack(tree: Tree): Promise<Uint8Array> {
  const tar = (await import("tar-stream")).pack();
  const packed = buffer(tar);
  for (const [path, content] of await filesIn(tree)) tar.entry({ name: `chart/${path}` }, Buffer.from(content));
  tar.finalize();
  return promisify(gzip)(await packed, { level: 1 });
}

/** A file of a chart or of any of its subcharts. */
export interface ChartFile {
  path: string;
  /** The path within the chart or subchart that has the file. */
  ownPath: string;
  content: Uint8Array;
}

export function listFiles(tree: Tree, folder = ""): ChartFile[] {
  return [...tree].flatMap(([path, content]) =>
    content instanceof Map ? listFiles(content, `${folder}${path}/`) : [fileAt(folder + path, content)],
  );
}

export function withoutFiles(tree: Tree, isDropped: (file: ChartFile) => boolean, folder = ""): Tree {
  const kept: Tree = new Map();
  for (const [path, content] of tree) {
    if (content instanceof Map) kept.set(path, withoutFiles(content, isDropped, `${folder}${path}/`));
    else if (!isDropped(fileAt(folder + path, content))) kept.set(path, content);
  }
  return kept;
}

export function bytesIn(tree: Tree): number {
  return util.sumOf(listFiles(tree), ({ path, content }) => path.length + content.length);
}

function fileAt(path: string, content: Uint8Array): ChartFile {
  return { path, ownPath: path.replace(SUBCHART_FOLDERS, ""), content };
}
