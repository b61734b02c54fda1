import { LULL } from "../../../shared/api/install.ts";
import { keyText } from "../../../shared/kube/objects.ts";
import { clip } from "../../../shared/util/text.ts";
import { paint, plain, span, table } from "../cluster/print.ts";
import type { FunctionStatus, RootStatus, Survey } from "./survey.ts";

const MAX_MESSAGE_BYTES = 100;

export function statusText({ functions, roots, forbidden }: Survey): string {
  const parts = [
    functions.length > 0
      ? table([["FUNCTION", "STATE", "LAST SWEEP", "VERSION"], ...functions.map(functionRow)])
      : forbidden.length === 0 && "No function is installed.",
    functions.some(({ state, overdue }) => overdue || state === "broken") && `Run ${LULL} doctor for the cause.`,
    roots.length > 0 ? table([["ROOT", "READY", "REASON", "MESSAGE"], ...roots.map(rootRow)]) : "No roots.",
    forbidden.length > 0 && `You may not list: ${forbidden.join(", ")}.`,
  ];
  return parts.filter(Boolean).join("\n\n");
}

export function ago(time: string | undefined): string {
  return time ? `${span(Date.now() - Date.parse(time))} ago` : "never";
}

function functionRow({ name, state, lastSweep, overdue, version = "-" }: FunctionStatus): string[] {
  const colour = state === "broken" ? "red" : state === "asleep" ? "dim" : "green";
  const swept = overdue ? paint("red", `${ago(lastSweep)} (overdue)`) : ago(lastSweep);
  return [name, paint(colour, state), swept, plain(version)];
}

function rootRow(root: RootStatus): string[] {
  const colour = root.ready === "True" ? "green" : root.ready === "False" ? "red" : "yellow";
  const message = clip(plain(root.message), MAX_MESSAGE_BYTES);
  return [plain(keyText(root)), paint(colour, plain(root.ready)), plain(root.reason), message];
}
