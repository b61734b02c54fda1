import { createReadStream, createWriteStream } from "node:fs";
import { chmod, mkdir, readFile, rename } from "node:fs/promises";
import { basename, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import tar from "tar-stream";
import { messageOf } from "../../../shared/util/errors.ts";
import { addToCache, cachePath, type InstallProgress } from "./cache.ts";
import { mirrored } from "./mirror.ts";
import type { Release } from "./releases.ts";
import { transfer } from "./transfer.ts";

const folderOf = ({ program, version, arch }: Release): string => `${program}-v${version}-${arch}`;

export function downloadPath(release: Release): string {
  return cachePath(folderOf(release), release.program);
}

/** Downloads a program into the cache, and gives its path. Nothing is unpacked or kept unless the checksum is right. */
export async function download(release: Release, options: InstallProgress = {}): Promise<string> {
  const { program, version, member } = release;
  const url = mirrored(release.url);
  options.progress?.(`downloading ${program} ${version} from ${url.host} into ${cachePath()} (first run only)`);
  try {
    await addToCache(folderOf(release), async (scratch) => {
      const [file, folder] = [join(scratch, "download"), join(scratch, "program")];
      const published = await publishedChecksum(release, join(scratch, "checksums"), options);
      const actual = await transfer(url, file, options);
      if (actual !== published) throw new Error(`${url} has the SHA-256 ${actual}, but ${published} is published`);
      options.progress?.(`  ${program} has the published checksum`);

      await mkdir(folder);
      await (member ? extract(file, member, join(folder, program)) : rename(file, join(folder, program)));
      await chmod(join(folder, program), 0o755);
      return folder;
    });
  } catch (error) {
    const cure = "Try again, set HTTPS_PROXY or LULL_DOWNLOAD_MIRROR, or install micromamba, mamba or conda.";
    throw new Error(`could not download ${program}: ${messageOf(error)}. ${cure}`, { cause: error });
  }
  return downloadPath(release);
}

async function publishedChecksum(release: Release, file: string, options: InstallProgress): Promise<string> {
  const [url, name] = [mirrored(release.checksumUrl), basename(release.url)];
  await transfer(url, file, options);
  for (const line of (await readFile(file, "utf8")).split("\n")) {
    const [, checksum, subject = name] = /^([0-9a-f]{64})(?:\s+\*?(\S+))?$/i.exec(line.trim()) ?? [];
    if (checksum && basename(subject) === name) return checksum.toLowerCase();
  }
  throw new Error(`${url} has no SHA-256 for ${name}`);
}

async function extract(archive: string, member: string, file: string): Promise<void> {
  const entries = tar.extract();
  async function save(): Promise<boolean> {
    let isFound = false;
    for await (const entry of entries) {
      const isWanted = entry.header.type === "file" && entry.header.name === member;
      if (isWanted) await pipeline(entry, createWriteStream(file));
      else entry.resume();
      isFound ||= isWanted;
    }
    return isFound;
  }
  const [isFound] = await Promise.all([save(), pipeline(createReadStream(archive), createGunzip(), entries)]);
  if (!isFound) throw new Error(`the archive has no ${member}`);
}
