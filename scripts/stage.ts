import { appendFileSync, cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { rootCertificates } from "node:tls";
import { findProgram } from "../cli/dev/programs.ts";
import { packagePath } from "../cli/paths.ts";
import { helmPart } from "./bill/helm.ts";
import { NOTICES_FILE, noticeOf } from "./bill/notices.ts";
import { componentOf, SBOM_FILE, sbomOf } from "./bill/sbom.ts";

/* Lays out, in the folder that it is given, every file that the image adds to Node's own. */

const [folder] = process.argv.slice(2);
if (!folder) throw new Error("usage: npm run stage -- FOLDER");

function place(path: string): string {
  const file = join(resolve(folder ?? ""), path);
  mkdirSync(dirname(file), { recursive: true });
  return file;
}

cpSync(packagePath("dist"), place("opt/lull/dist"), { recursive: true });
cpSync(packagePath("LICENSE"), place("opt/lull/LICENSE"));
symlinkSync("../../../opt/lull/dist/lull.cjs", place("usr/local/bin/lull"));
const helm = await findProgram("helm", { progress: console.log });
// A copy would keep the owner and the mode, and on Node 24 cpSync fails on a symbolic link to a file.
writeFileSync(place("usr/local/bin/helm"), readFileSync(helm), { mode: 0o755 });
// helm trusts the system's CAs, and Node's slim image has none.
writeFileSync(place("etc/ssl/certs/ca-certificates.crt"), `${rootCertificates.join("\n")}\n`);
mkdirSync(place("charts"));

// The package's notices and SBOM gain helm.
const [part, sbom] = [helmPart(helm), place(`opt/lull/dist/${SBOM_FILE}`)];
appendFileSync(place(`opt/lull/dist/${NOTICES_FILE}`), noticeOf(part));
writeFileSync(sbom, sbomOf([...JSON.parse(readFileSync(sbom, "utf8")).components, componentOf(part)]));
