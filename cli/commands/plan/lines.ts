import { fieldText } from "../../../shared/kube/compare.ts";
import { keyText } from "../../../shared/kube/objects.ts";
import { type Difference, stepsOf } from "../../../shared/util/json.ts";
import { timestamp } from "../../../shared/util/values.ts";
import { toYaml } from "../../yaml.ts";
import { type Colour, paint, plain } from "../cluster/print.ts";
import type { PlannedWrite } from "./diff.ts";
import type { Effect } from "./net.ts";
import type { RootPlan } from "./root-run.ts";

const LOOKS: Record<Effect, { sign: string; colour: Colour }> = {
  delete: { sign: "-", colour: "red" },
  create: { sign: "+", colour: "green" },
  change: { sign: "~", colour: "yellow" },
};

/** Shows each of a root's writes in order, and how the root ends. */
export function rootLines({ state, error, writes, ready, events, wakeAt, warnings }: RootPlan): string[] {
  if (error !== undefined) return [paint("red", plain(`cannot be planned: ${error}`))];
  return [
    ...(state === "live" ? [] : [`It is ${state}.`]),
    ...(writes.length === 0 ? ["Nothing to write."] : writes.flatMap(writeLines)),
    ...events.map(({ type, reason, message }) => plain(`event: ${type} ${reason}: ${message}`)),
    ...(ready?.status === "False" ? [plain(`not Ready: ${ready.reason}: ${ready.message}`)] : []),
    ...(wakeAt ? [`looks again at ${timestamp(wakeAt)}`] : []),
    ...warnings.map(warningLine),
  ];
}

export function indented(lines: string[], by = "  "): string[] {
  return lines.map((line) => by + line);
}

export function warningLine(warning: string): string {
  return paint("yellow", plain(`warning: ${warning}`));
}

function writeLines(write: PlannedWrite): string[] {
  const { op, as, body, changes = [], withheld, later, reason } = write;
  const notes = [later && "in a later round", as && `as ${as}`, withheld && "content not shown"].filter(Boolean);
  const head = `${op} ${keyText(write)}${notes.length > 0 ? ` (${notes.join("; ")})` : ""}${reason ? `: ${reason}` : ""}`;
  const effect = op === "delete" ? "delete" : op === "create" || (op === "apply" && body) ? "create" : "change";
  return [marked(effect, head), ...indented([...bodyLines(body), ...changes.map(changeLine)], "    ")];
}

export function bodyLines(body: object | undefined): string[] {
  return body
    ? toYaml([body])
        .trimEnd()
        .split("\n")
        .map((line) => marked("create", line))
    : [];
}

export function changeLine({ path, from, to }: Difference): string {
  const [field, old, next] = [fieldText(stepsOf(path)), JSON.stringify(from), JSON.stringify(to)];
  if (from === undefined) return to === undefined ? marked("change", field) : marked("create", `${field}: ${next}`);
  return to === undefined ? marked("delete", `${field}: ${old}`) : marked("change", `${field}: ${old} -> ${next}`);
}

export function marked(effect: Effect, text: string): string {
  return paint(LOOKS[effect].colour, `${LOOKS[effect].sign} ${plain(text)}`);
}
