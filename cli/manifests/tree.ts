import { join } from "node:path";
import { groupBy, sameJson } from "../../shared/util/values.ts";
import { FUNCTIONS } from "../registry.ts";
import { toYaml } from "../yaml.ts";
import { argocdHealth } from "./argocd.ts";
import { installOf, type Part } from "./install.ts";
import { type InstallOptions, installOptions } from "./options.ts";

type File = [path: string, objects: object[]];

const HEADER = "# Generated from the functions' declarations by `npm run generate`. Do not edit.\n";

/** Each overlay, as the options of `lull manifests` that give the same objects. */
export const OVERLAYS: Record<string, Partial<InstallOptions>> = {
  kafka: { broker: "kafka" },
  ...Object.fromEntries(FUNCTIONS.map((fn) => [fn.name, { functions: [fn] }])),
};

/** Every file under `knative/`, by path. */
export function generatedFiles(): Map<string, string> {
  const base = foldersOf({});
  const files = [
    // kustomize refuses an overlay that lies inside its base, so the base has a folder of its own.
    kustomization(".", ["base"]),
    kustomization("base", [...base.keys()]),
    ...[...base].flatMap(([folder, parts]) => folderFiles(`base/${folder}`, parts)),
    ...Object.entries(OVERLAYS).flatMap(([name, options]) =>
      overlayFiles(`overlays/${name}`, foldersOf(options), base),
    ),
  ];
  return new Map(files.map(([path, objects]) => [path, HEADER + toYaml(objects)]));
}

/** Gives the files of a kustomization that holds these parts, by path. */
export function filesOf(parts: Part[], header: string): Map<string, string> {
  const folders = groupBy(parts, ({ folder }) => folder);
  const files = [kustomization(".", [...folders.keys()]), ...[...folders].flatMap((each) => folderFiles(...each))];
  return new Map(files.map(([path, objects]) => [path, header + toYaml(objects)]));
}

/** The text of `docs/argocd-health.yaml`. */
export function argocdFile(): string {
  return HEADER + toYaml([argocdHealth(FUNCTIONS)]);
}

function foldersOf(options: Partial<InstallOptions>): Map<string, Part[]> {
  return groupBy(installOf(installOptions(options)), ({ folder }) => folder);
}

/** An overlay takes from the base each folder that is the same, and has the others itself. */
function overlayFiles(path: string, folders: Map<string, Part[]>, base: Map<string, Part[]>): File[] {
  const own = new Map([...folders].filter(([folder, parts]) => !sameJson(parts, base.get(folder))));
  return [
    kustomization(
      path,
      [...folders.keys()].map((folder) => (own.has(folder) ? folder : `../../base/${folder}`)),
    ),
    ...[...own].flatMap(([folder, parts]) => folderFiles(`${path}/${folder}`, parts)),
  ];
}

function folderFiles(path: string, parts: Part[]): File[] {
  const files = parts.map(({ file }) => `${file}.yaml`);
  return [kustomization(path, files), ...parts.map(({ file, objects }): File => [`${path}/${file}.yaml`, objects])];
}

function kustomization(path: string, resources: string[]): File {
  return [
    join(path, "kustomization.yaml"),
    [{ apiVersion: "kustomize.config.k8s.io/v1beta1", kind: "Kustomization", resources }],
  ];
}
