import { expect, it } from "vitest";
import { CustomResourceDefinition } from "../../shared/kube/kinds.ts";
import { objectsOf } from "./install.ts";
import { installOptions } from "./options.ts";

/** The API server describes these itself, and refuses a description of `metadata`. */
const BUILT_IN = ["apiVersion", "kind", "metadata"];

/** Lists the fields below a schema that `kubectl explain` would show with no description. */
function undescribedIn(schema, path: string, skipped: string[] = []): string[] {
  const fields = Object.entries(schema.properties ?? {}).filter(([name]) => !skipped.includes(name));
  const items = [schema.items, schema.additionalProperties].filter((each) => typeof each === "object");
  return [
    ...fields.flatMap(([name, field]) => [
      ...(field.description?.trim() ? [] : [`${path}.${name}`]),
      ...undescribedIn(field, `${path}.${name}`),
    ]),
    ...items.flatMap((item) => undescribedIn(item, `${path}[]`)),
  ];
}

const versions = objectsOf(installOptions())
  .filter(({ kind }) => kind === CustomResourceDefinition.kind)
  .flatMap(({ spec }) => spec.versions.map(({ name, schema }) => [spec.names.kind, name, schema.openAPIV3Schema]));

it.each(versions)("describes %s %s, and each of its fields", (kind, _version, schema) => {
  expect([...(schema.description?.trim() ? [] : [kind]), ...undescribedIn(schema, kind, BUILT_IN)]).toEqual([]);
});
