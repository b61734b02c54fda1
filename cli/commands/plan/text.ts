import { keyText } from "../../../shared/kube/objects.ts";
import { summarize } from "../../../shared/util/text.ts";
import { groupBy, timestamp } from "../../../shared/util/values.ts";
import { paint, plain } from "../cluster/print.ts";
import { bodyLines, changeLine, indented, marked, warningLine } from "./lines.ts";
import { isMark, type NetChange } from "./net.ts";
import type { PlanReport } from "./report.ts";
import type { RootPlan } from "./root-run.ts";

/** Shows a plan's net changes. Without `full`, new objects and those that go with another are only named, by kind. */
export function planText({ summary, warnings, unknown, objects, roots }: PlanReport, full = false): string {
  const changed = objects.filter(({ effect }) => effect === "change");
  const [created, marks] = [
    objects.filter(({ effect }) => effect === "create"),
    changed.filter(({ marksOnly }) => marksOnly),
  ];
  const detailed = (each: NetChange[]): string[] => each.flatMap((object) => objectLines(object, full));
  const byKind = (each: NetChange[], effect: NetChange["effect"]): string[] =>
    full ? detailed(each) : kindLines(each).map((line) => marked(effect, line));
  const unselected = roots.flatMap(({ root, state }) => (state === "unselected" ? root : []));
  const sections: Record<string, string[]> = {
    "Cannot be planned": roots.flatMap(({ root, error }) =>
      error === undefined ? [] : paint("red", plain(`${root}: ${error}`)),
    ),
    Deletes: deleteLines(
      objects.filter(({ effect }) => effect === "delete"),
      full,
    ),
    Restarts: detailed(changed.filter(({ restarts }) => restarts)),
    Losses: detailed(changed.filter(({ restarts, losses }) => losses && !restarts)),
    Changes: detailed(changed.filter(({ restarts, losses, marksOnly }) => !restarts && !losses && !marksOnly)),
    Creates: byKind(created, "create"),
    "Marks and status": byKind(marks, "change"),
    "Not Ready": roots.flatMap(unreadyLines),
    "Left alone by LULL_ROOT_SELECTOR": unselected.length > 0 ? [plain(summarize(unselected, ", "))] : [],
    Warnings: [...warnings, ...roots.flatMap(warningsOf)].map(warningLine),
    "Not known": unknown.map(plain),
  };
  const shown = Object.entries(sections).filter(([, lines]) => lines.length > 0);
  return [
    headOf(summary),
    ...shown.map(([title, lines]) => [paint("bold", title), ...indented(lines)].join("\n")),
  ].join("\n\n");
}

function headOf(summary: PlanReport["summary"]): string {
  const alarming = (count: number, text: string): string =>
    count > 0 ? paint("red", `${count} ${text}`) : `0 ${text}`;
  const harms = [
    ...(summary.restart > 0 ? [alarming(summary.restart, "with a restart")] : []),
    ...(summary.loss > 0 ? [alarming(summary.loss, "with a loss")] : []),
  ];
  const changes = `${summary.change} to change${harms.length > 0 ? ` (${harms.join(", ")})` : ""}`;
  const failed = summary.failed > 0 ? `, ${summary.failed} could not be planned` : "";
  const roots = `Roots: ${summary.roots}, ${summary.unchanged} unchanged${failed}`;
  return `Plan: ${alarming(summary.delete, "to delete")}, ${summary.create} to create, ${changes}. ${roots}.`;
}

/** An object that a delete takes along is shown under it. */
function deleteLines(deleted: NetChange[], full: boolean): string[] {
  const names = new Set(deleted.map(keyText));
  const groups = groupBy(deleted, (each) => (names.has(each.with ?? "") ? each.with : undefined));
  return (groups.get(undefined) ?? []).flatMap((object) => {
    const along = groups.get(keyText(object)) ?? [];
    const lines = full
      ? along.flatMap((each) => objectLines(each, full))
      : kindLines(along).map((line) => marked("delete", line));
    return [...objectLines(object, full), ...indented(lines, "    ")];
  });
}

function objectLines(object: NetChange, full: boolean): string[] {
  const { effect, reason, withheld, body, changes = [] } = object;
  const head = `${keyText(object)}${withheld ? " (content not shown)" : ""}${reason ? `: ${reason}` : ""}`;
  const details = [...bodyLines(body), ...changes.filter((change) => full || !isMark(change)).map(changeLine)];
  return [marked(effect, head), ...indented(details, "    ")];
}

function kindLines(objects: NetChange[]): string[] {
  return [...groupBy(objects, ({ kind }) => kind)].map(([kind, each]) => {
    const names = each.map(({ namespace, name }) => (namespace ? `${namespace}/${name}` : name));
    return `${kind} ${summarize(names, ", ")}`;
  });
}

function unreadyLines({ root, state, ready, wakeAt }: RootPlan): string[] {
  if (state === "paused") return [plain(`${root}: it is paused`)];
  if (state === "unselected") return [];
  const again = wakeAt ? ` (looks again at ${timestamp(wakeAt)})` : "";
  return ready?.status === "False" ? [plain(`${root}: ${ready.reason}: ${ready.message}${again}`)] : [];
}

function warningsOf({ root, warnings, events }: RootPlan): string[] {
  const recorded = events.flatMap(({ type, reason, message }) => (type === "Warning" ? `${reason}: ${message}` : []));
  return [...warnings, ...recorded].map((warning) => `${root}: ${warning}`);
}
