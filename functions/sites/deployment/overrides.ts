import jsonPatch, { type Operation } from "fast-json-patch";
import { isRecord, messageOf, quote } from "../../../shared/index.ts";
import type { Override, PatchStep, Template } from "./api.ts";

/** Each `copy` can double a template. */
const MAX_TEMPLATE_BYTES = 256 * 1024;

export interface Overridable {
  replicas?: number;
  template: Template;
}

/** A patch can leave anything in a template, so this trusts no type. */
export function containersOf({ spec }: Template): { name: string; image?: string }[] {
  return [spec?.containers, spec?.initContainers].flatMap((list) => (Array.isArray(list) ? list.filter(isRecord) : []));
}

/** Changes `spec` in place. It throws what is wrong, starting with the field's path. */
export function applyOverride(spec: Overridable, { replicas, images = {}, patch = [] }: Override, path: string): void {
  if (replicas !== undefined) spec.replicas = replicas;
  for (const [name, image] of Object.entries(images)) {
    const container = containersOf(spec.template).find((each) => each.name === name);
    if (!container) throw new Error(`${path}.images: the template has no container ${quote(name)}`);
    container.image = image;
  }
  for (const [index, step] of patch.entries()) {
    try {
      spec.template = patched(spec.template, step);
    } catch (error) {
      // The library's further lines quote the whole template.
      throw new Error(`${path}.patch[${index}]: ${messageOf(error).split("\n")[0]}`);
    }
  }
}

function patched(template: Template, step: PatchStep): Template {
  const { op, path, from } = step;
  const adds = op === "add" || op === "move" || op === "copy";
  requireOwn(template, adds ? path.slice(0, Math.max(0, path.lastIndexOf("/"))) : path);
  if (from !== undefined) requireOwn(template, from);
  if (op === "move" && path.startsWith(`${from}/`)) throw new Error("a value cannot move into itself");
  // Once its source is gone, a move's path may lead somewhere else.
  if (op === "move" && from !== undefined) {
    const value: unknown = jsonPatch.getValueByPointer(template, from);
    return patched(patched(template, { op: "remove", path: from }), { op: "add", path, value });
  }

  const result = jsonPatch.applyOperation(template, structuredClone(step) as Operation, true).newDocument;
  if (!isRecord(result)) throw new Error("the template must stay an object");
  if (op === "copy" && JSON.stringify(result).length > MAX_TEMPLATE_BYTES)
    throw new Error(`the template grows past ${MAX_TEMPLATE_BYTES / 1024} KiB`);
  return result;
}

/** The library follows inherited properties, so `/constructor/keys` would reach into this process. */
function requireOwn(template: Template, pointer: string): void {
  let value: unknown = template;
  for (const key of pointer.split("/").slice(1).map(jsonPatch.unescapePathComponent)) {
    if (typeof value !== "object" || value === null || !Object.hasOwn(value, key))
      throw new Error(`the template has nothing at ${quote(pointer)}`);
    value = Reflect.get(value, key);
  }
}
