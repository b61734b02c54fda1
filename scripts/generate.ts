import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { generatedFiles } from "../cli/manifests/tree.ts";
import { packagePath } from "../cli/paths.ts";

for (const [path, text] of generatedFiles()) {
  const file = packagePath(`knative/${path}`);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}
