import { toYaml } from "../yaml.ts";
import { installOf } from "./install.ts";
import { installOptions } from "./options.ts";

const HEADER = "# Generated from the functions' declarations by `npm run generate`. Do not edit.\n";

/** The generated files under `knative/`, by path. */
export function generatedFiles(): Map<string, string> {
  return new Map(installOf(installOptions()).map(({ path, objects }) => [path, HEADER + toYaml(objects)]));
}
