import jsonPatch, { type Operation } from "fast-json-patch";
import { util } from "lull";
import type { Override, OverrideStep, PodTemplate } from "./api.ts";

/** Copies are limited because each can double a template's size. */
const MAX_COPIED_BYTES = 16 * 1024;

interface Overridable {
  replicas?: number;
  template: PodTemplate;
}

/** Lists a template's containers. It checks every type, since a patch can leave anything in a template. */
export function containersOf({ spec }: PodTemplate): { name: string; image?: string }[] {
  return [spec?.containers, spec?.initContainers].flatMap((list) =>
    Array.isArray(list) ? list.filter(util.isRecord) : [],
  );
}

/** Applies the overrides that name the target to `spec`, in place. An error starts with the field's path. */
export function applyOverrides(spec: Overridable, overrides: Override[], target: string): void {
  const budget = { bytes: MAX_COPIED_BYTES };
  for (const [i, { targets, replicas, images = {}, patch = [] }] of overrides.entries()) {
    if (!targets?.includes(target)) continue;
    if (replicas !== undefined) spec.replicas = replicas;
    for (const [name, image] of Object.entries(images)) {
      const container = containersOf(spec.template).find((each) => each.name === name);
      if (!container) throw new Error(`spec.overrides[${i}].images: the template has no container ${util.quote(name)}`);
      container.image = image;
    }
    for (const [j, step] of patch.entries()) {
      try {
        spec.template = patched(spec.template, step, budget);
      } catch (error) {
        // Only the first line is kept, since the rest quotes the whole template.
        throw new Error(`spec.overrides[${i}].patch[${j}]: ${util.messageOf(error).split("\n")[0]}`);
      }
    }
  }
}

function patched(template: PodTemplate, step: OverrideStep, budget: { bytes: number }): PodTemplate {
  const { op, path, from } = step;
  if (op !== "move" && op !== "copy") return applyStep(template, step);
  if (from === undefined) throw new Error(`${op} needs from`);
  const value = ownValueAt(template, from);
  if (op === "move") return applyStep(applyStep(template, { op: "remove", path: from }), { op: "add", path, value });
  budget.bytes -= JSON.stringify(value).length;
  if (budget.bytes < 0) throw new Error(`a target's patches may copy ${MAX_COPIED_BYTES / 1024} KiB in all`);
  return applyStep(template, { op: "add", path, value });
}

function applyStep(template: PodTemplate, step: OverrideStep): PodTemplate {
  const { op, path } = step;
  ownValueAt(template, op === "add" ? path.slice(0, Math.max(0, path.lastIndexOf("/"))) : path);
  const result = jsonPatch.applyOperation(template, structuredClone(step) as Operation, true).newDocument;
  if (!util.isRecord(result)) throw new Error("the template must stay an object");
  return result;
}

/** Follows a pointer through own properties only. The library would follow `/constructor/keys` into this process. */
function ownValueAt(template: PodTemplate, pointer: string): unknown {
  const [start, ...keys] = pointer.split("/").map(jsonPatch.unescapePathComponent);
  if (start !== "") throw new Error(`${util.quote(pointer)} does not start with /`);
  return keys.reduce<unknown>((value, key) => {
    if (typeof value === "object" && value !== null && Object.hasOwn(value, key)) return Reflect.get(value, key);
    throw new Error(`the template has nothing at ${util.quote(pointer)}`);
  }, template);
}
