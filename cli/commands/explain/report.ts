import type { Condition } from "../../../shared/kube/conditions.ts";
import { paint, plain, span, table } from "../cluster/print.ts";
import { indented, rootLines } from "../plan/lines.ts";
import { ago } from "../status/report.ts";
import type { Explanation, Filtered, ShownEvent } from "./gather.ts";

export function explanationText(told: Explanation): string {
  const { root, reconciledWith, generation, finalizers, deletingSince } = told;
  const facts = [
    generation !== undefined && `generation ${generation}`,
    reconciledWith && `reconciled with ${reconciledWith}`,
    deletingSince && `deleted ${ago(deletingSince)}`,
    finalizers.length > 0 && `finalizers: ${finalizers.join(", ")}`,
  ].flatMap((fact) => (fact ? [plain(fact)] : []));
  return [
    section(`${plain(root)} (${told.function})`, facts),
    section("Conditions", conditionLines(told.conditions, generation)),
    section("Events", unlessForbidden(told.events, eventLines)),
    section("Alarm", unlessForbidden(told.alarm, alarmLines)),
    section("Filter", unlessForbidden(told.filter, filterLines)),
    section("Sweep", unlessForbidden(told.sweep, sweepLines)),
    section("Plan", rootLines(told.plan)),
  ].join("\n\n");
}

function section(title: string, lines: string[]): string {
  return [paint("bold", title), ...indented(lines)].join("\n");
}

function unlessForbidden<T>(part: T | "forbidden", lines: (part: T) => string[]): string[] {
  return part === "forbidden" ? ["You may not read this."] : lines(part);
}

function tableLines(heading: string[], rows: string[][]): string[] {
  return rows.length === 0 ? ["None."] : table([heading, ...rows.map((row) => row.map(plain))]).split("\n");
}

function conditionLines(conditions: Condition[], generation: number | undefined): string[] {
  const rows = conditions.map(({ type, status, reason = "", message = "", lastTransitionTime, observedGeneration }) => [
    type,
    (observedGeneration ?? generation) === generation ? status : `${status} (for generation ${observedGeneration})`,
    reason,
    lastTransitionTime ? ago(lastTransitionTime) : "",
    message,
  ]);
  return tableLines(["TYPE", "STATUS", "REASON", "SINCE", "MESSAGE"], rows);
}

function eventLines(events: ShownEvent[]): string[] {
  const rows = events.map(({ time, type, reason, message }) => [ago(time), type, reason, message]);
  return tableLines(["WHEN", "TYPE", "REASON", "MESSAGE"], rows);
}

function alarmLines({ at }: { at?: string }): string[] {
  if (at === undefined) return ["None."];
  const left = Date.parse(at) - Date.now();
  return [plain(left >= 0 ? `Rings at ${at}, in ${span(left)}.` : `Was due at ${at}, ${ago(at)}.`)];
}

function filterLines({ covered, missing }: Filtered): string[] {
  if (covered.length + missing.length === 0) return ["It needs no events of members now."];
  return [
    ...(covered.length > 0 ? [plain(`Wakes for: ${covered.join(", ")}.`)] : []),
    ...(missing.length > 0 ? [paint("yellow", plain(`Waits for the sweep to see: ${missing.join(", ")}.`))] : []),
  ];
}

function sweepLines({ last, everySeconds }: { last?: string; everySeconds?: number }): string[] {
  if (everySeconds === undefined) return ["The function is not installed."];
  return [`Every ${span(everySeconds * 1000)}. The last: ${ago(last)}.`];
}
