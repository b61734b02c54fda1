import { fieldText } from "../../../shared/kube/compare.ts";
import { keyText } from "../../../shared/kube/objects.ts";
import { type Difference, stepsOf } from "../../../shared/util/json.ts";
import { timestamp } from "../../../shared/util/values.ts";
import { toYaml } from "../../yaml.ts";
import { type Colour, paint, plain } from "../cluster/print.ts";
import type { PlannedWrite } from "./diff.ts";
import type { RootPlan } from "./planner.ts";

type Effect = "delete" | "create" | "change";

export interface PlanReport {
  summary: Record<Effect | "roots" | "unchanged" | "failed", number>;
  warnings: string[];
  roots: RootPlan[];
}

const LOOKS: Record<Effect, { sign: string; colour: Colour }> = {
  delete: { sign: "-", colour: "red" },
  create: { sign: "+", colour: "green" },
  change: { sign: "~", colour: "yellow" },
};

function effectOf({ op, body }: PlannedWrite): Effect {
  return op === "delete" ? "delete" : op === "create" || (op === "apply" && body) ? "create" : "change";
}

function isQuiet({ writes, warnings, events, state }: RootPlan): boolean {
  return writes.length + warnings.length + events.length === 0 && state !== "failed";
}

export function reportOf(plans: RootPlan[], warnings: string[]): PlanReport {
  // Several roots may delegate to the same root, and a member may name a root that does not exist.
  const roots = [...new Map(plans.map((plan) => [plan.root, plan])).values()].filter(({ state }) => state !== "gone");
  const effects = roots.flatMap(({ writes }) => writes.map(effectOf));
  const count = (effect: Effect): number => effects.filter((each) => each === effect).length;
  const failed = roots.filter(({ state }) => state === "failed").length;
  const unchanged = roots.filter(({ writes }) => writes.length === 0).length - failed;
  const writes = { delete: count("delete"), create: count("create"), change: count("change") };
  return { summary: { ...writes, roots: roots.length, unchanged, failed }, warnings, roots };
}

export function planText({ summary, warnings, roots }: PlanReport): string {
  const deletes = `${summary.delete} to delete`;
  const writes = `${summary.delete > 0 ? paint("red", deletes) : deletes}, ${summary.create} to create, ${summary.change} to change`;
  const failed = summary.failed > 0 ? `, ${summary.failed} could not be planned` : "";
  const head = `Plan: ${writes}. Roots: ${summary.roots}, ${summary.unchanged} unchanged${failed}.`;
  const shown = roots.filter((plan) => roots.length === 1 || !isQuiet(plan));
  const sections = shown.map((plan) =>
    [`${paint("bold", plain(plan.root))} (${plan.function})`, ...indented(rootLines(plan))].join("\n"),
  );
  return [[head, ...warnings.map(warningLine)].join("\n"), ...sections].join("\n\n");
}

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

function warningLine(warning: string): string {
  return paint("yellow", plain(`warning: ${warning}`));
}

function writeLines(write: PlannedWrite): string[] {
  const { op, as, body, changes = [], withheld, later, reason } = write;
  const notes = [later && "in a later round", as && `as ${as}`, withheld && "content not shown"].filter(Boolean);
  const head = `${op} ${keyText(write)}${notes.length > 0 ? ` (${notes.join("; ")})` : ""}${reason ? `: ${reason}` : ""}`;
  const content = body ? toYaml([body]).trimEnd().split("\n") : [];
  const details = [...content.map((line) => marked("create", line)), ...changes.map(changeLine)];
  return [marked(effectOf(write), head), ...indented(details, "    ")];
}

function changeLine({ path, from, to }: Difference): string {
  const [field, old, next] = [fieldText(stepsOf(path)), JSON.stringify(from), JSON.stringify(to)];
  if (from === undefined) return to === undefined ? marked("change", field) : marked("create", `${field}: ${next}`);
  return to === undefined ? marked("delete", `${field}: ${old}`) : marked("change", `${field}: ${old} -> ${next}`);
}

function marked(effect: Effect, text: string): string {
  return paint(LOOKS[effect].colour, `${LOOKS[effect].sign} ${plain(text)}`);
}
