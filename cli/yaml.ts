import { readFileSync } from "node:fs";
import { stringify } from "yaml";
import type { Manifest } from "../shared/kube/objects.ts";
import { parseObjects } from "../shared/kube/yaml.ts";

export { parseObjects };

/** One document an object. Text that YAML 1.1 would read as something else, such as `on`, is quoted. */
export function toYaml(objects: object[]): string {
  const options = { version: "1.1", lineWidth: 0, aliasDuplicateObjects: false } as const;
  return objects.map((object) => stringify(JSON.parse(JSON.stringify(object)), options)).join("---\n");
}

export function readObjects(path: string): Manifest[] {
  return parseObjects(new TextDecoder().decode(readFileSync(path)), path);
}
