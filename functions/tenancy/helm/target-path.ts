import { util } from "lull";

type Step = string | number;

const MAX_PATH_LENGTH = 250;
const KEY = String.raw`(?:[^.[\]\\]|\\.)+`;
const INDEX = String.raw`\[\d{1,3}\]`;
const PATH = new RegExp(`^${KEY}(?:${INDEX})*(?:\\.${KEY}(?:${INDEX})*)*$`, "s");

/** Says whether text is a path as `--set` has it, such as `a.b[0].c\.d`. */
export function isTargetPath(path: string): boolean {
  return path.length <= MAX_PATH_LENGTH && PATH.test(path);
}

/** Gives the values with `text` at a path. */
export function withText(values: Record<string, unknown>, path: string, text: string): Record<string, unknown> {
  const steps = (path.match(new RegExp(`${KEY}|${INDEX}`, "gs")) ?? []).map(
    (step): Step => (step.startsWith("[") ? Number(step.slice(1, -1)) : step.replace(/\\(.)/gs, "$1")),
  );
  const result = withValue(values, steps, text);
  return util.isRecord(result) ? result : values;
}

function withValue(target: unknown, [step, ...rest]: Step[], text: string): unknown {
  if (step === undefined) return text;
  if (typeof step === "string") {
    const map = util.isRecord(target) ? target : {};
    return { ...map, [step]: withValue(util.getOwn(map, step), rest, text) };
  }
  const list: unknown[] = Array.isArray(target) ? target : [];
  const length = Math.max(list.length, step + 1);
  return Array.from({ length }, (_, i) => (i === step ? withValue(list[i], rest, text) : (list[i] ?? null)));
}
