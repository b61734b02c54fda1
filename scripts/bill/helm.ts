import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { packagePath } from "../../cli/paths.ts";
import { type Part, purlOf } from "./part.ts";

/** Go leaves a line in a program for each module that it linked, and a second for one that was replaced. */
const GO_MODULE = /^dep\t(\S+)\t(\S+).*(?:\n=>\t(\S+)\t(v\S+))?/gm;

/** Describes this helm program, with the Go modules in it. */
export function helmPart(program: string): Part {
  const binary = readFileSync(program);
  const printed = execFileSync(program, ["version", "--template", "{{.Version}}"], { encoding: "utf8" });
  const version = printed.trim().replace(/\+.*/, "");
  const licenses = condaLicenses(program);
  const modules = new Map<string, Part>();
  for (const [, required = "", wanted = "", name = required, version = wanted] of binary
    .toString("latin1")
    .matchAll(GO_MODULE))
    modules.set(name, { type: "library", name, version, purl: purlOf("golang", name, version), texts: [] });
  return {
    type: "application",
    name: "helm",
    version,
    purl: purlOf("golang", `helm.sh/helm/${version.split(".")[0]}`, version),
    license: "Apache-2.0",
    sha256: createHash("sha256").update(binary).digest("hex"),
    texts: licenses ? textsIn(licenses) : withoutModuleLicenses(),
    parts: [...modules.values()],
  };
}

/** conda-forge's package has helm's licence and those of its modules, where the conda client unpacked it. */
function condaLicenses(program: string): string | undefined {
  const records = join(realpathSync(program), "../../conda-meta");
  const record = existsSync(records) && readdirSync(records).find((name) => name.startsWith("kubernetes-helm-"));
  if (!record) return undefined;
  const { extracted_package_dir = "" } = JSON.parse(readFileSync(join(records, record), "utf8"));
  return [join(extracted_package_dir, "info/licenses")].find(existsSync);
}

/** Gives each text once, under the paths of the files that have it. */
function textsIn(folder: string): string[] {
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).sort();
  const pathsByText = new Map<string, string[]>();
  for (const path of files.filter((each) => /(^|\/)(licen[cs]e|copying|notice)(?!.*\.go$)[^/]*$/i.test(each))) {
    if (!statSync(join(folder, path)).isFile()) continue;
    const text = readFileSync(join(folder, path), "utf8");
    pathsByText.set(text, [...(pathsByText.get(text) ?? []), path.replace(/^license-files\//, "")]);
  }
  return [...pathsByText].map(([text, paths]) => `${paths.map((path) => `-- ${path}`).join("\n")}\n\n${text}`);
}

function withoutModuleLicenses(): string[] {
  console.warn("helm is not from conda-forge's package, so the notices lack the licences of its Go modules");
  const note = "Copyright The Helm Authors. Each Go module in helm has a licence of its own, in its source.";
  return [note, readFileSync(packagePath("LICENSE"), "utf8")];
}
