import { mkdirSync, readlinkSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";

let mounts = 0;

/**
 * Lays out a ConfigMap's volume as the kubelet does, or updates it: the files are in a folder named after the time,
 * `..data` links to that, and each key links through `..data`.
 */
export function mountConfigMap(folder: string, data: Record<string, string>, isUpdate = false) {
  const files = join(folder, `..2030_01_01_00_00_00.${++mounts}`);
  mkdirSync(files, { recursive: true });
  for (const [key, text] of Object.entries(data)) writeFileSync(join(files, key), text);
  const old = isUpdate && readlinkSync(join(folder, "..data"));
  symlinkSync(basename(files), join(folder, "..data_tmp"));
  renameSync(join(folder, "..data_tmp"), join(folder, "..data"));
  if (old) rmSync(join(folder, old), { recursive: true });
  else for (const key of Object.keys(data)) symlinkSync(join("..data", key), join(folder, key));
}
