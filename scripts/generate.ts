import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { argocdFile, generatedFiles } from "../cli/manifests/tree.ts";
import { packagePath } from "../cli/paths.ts";
import { apiReference, REFERENCE_PATH } from "./api/reference.ts";
import { emitTypes } from "./library.ts";

const files = generatedFiles();
rmSync(packagePath("knative"), { recursive: true, force: true });
for (const [path, text] of files) {
  const file = packagePath(`knative/${path}`);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}
writeFileSync(packagePath("docs/argocd-health.yaml"), argocdFile());
await emitTypes();
writeFileSync(packagePath(REFERENCE_PATH), apiReference());
