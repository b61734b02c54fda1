import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { argocdFile, generatedFiles } from "../cli/manifests/tree.ts";
import { packagePath } from "../cli/paths.ts";

const files = generatedFiles();
rmSync(packagePath("knative"), { recursive: true, force: true });
for (const [path, text] of files) {
  const file = packagePath(`knative/${path}`);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}
writeFileSync(packagePath("docs/argocd-health.yaml"), argocdFile());
