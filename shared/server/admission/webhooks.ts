import { type AdmissionRule, admissionRulesOf, type Operation } from "../../api/admission.ts";
import { type Api, isApi } from "../../api/crd.ts";
import { apisOf, type FunctionDef, rootKinds } from "../../api/define.ts";
import type { Root } from "../../api/root.ts";
import { isWatchable } from "../../api/watches.ts";
import { includesKind, type Kind, sameKind, uniqueKinds } from "../../kube/objects.ts";

export type Phase = "mutate" | "validate";

/** One webhook: one function's rules for one kind, in one phase. */
export interface Webhook {
  /** The webhook's name, and the last segment of its path. */
  name: string;
  phase: Phase;
  functionName: string;
  kind: Kind<unknown>;
  on: Operation[];
  rules: AdmissionRule[];
  /** Knative cannot watch this root kind, so admission tells the function of each change. */
  wakes: boolean;
  concerns?: Root["concerns"];
}

const OPERATIONS: Operation[] = ["CREATE", "UPDATE", "DELETE"];

/** Mutating hooks come first, as they do in the API server. */
export function webhooksOf(functions: FunctionDef[]): Webhook[] {
  return (["mutate", "validate"] as const).flatMap((phase) => functions.flatMap((fn) => webhooksIn(fn, phase)));
}

function webhooksIn(fn: FunctionDef, phase: Phase): Webhook[] {
  const rules = admissionRulesOf(fn).filter((rule) => rule[phase]);
  const unwatched = phase === "validate" ? rootKinds(fn).filter((kind) => isApi(kind) && !isWatchable(kind)) : [];
  return uniqueKinds([...unwatched, ...rules.map(({ kind }) => kind)]).flatMap((kind) => {
    const hook = (prefix: string, own: AdmissionRule[], wakes: boolean): Webhook => {
      const asked = OPERATIONS.filter((operation) => wakes || own.some(({ on }) => on.includes(operation)));
      const on = asked.filter((operation) => phase === "validate" || operation !== "DELETE");
      const name = `${prefix}${kind.plural}${domainOf(fn.name)}`;
      const { concerns } = fn.roots.find((root) => sameKind(root.kind, kind)) ?? {};
      return { name, phase, functionName: fn.name, kind, on, rules: own, wakes, concerns };
    };
    const all = rules.filter((rule) => sameKind(rule.kind, kind));
    const [open, closed] = [all.filter(({ failOpen }) => failOpen), all.filter(({ failOpen }) => !failOpen)];
    const wakes = includesKind(unwatched, kind);
    // A webhook has one failure policy, so a kind with rules of both sorts gets two.
    const isMixed = open.length > 0 && closed.length > 0;
    return isMixed ? [hook("", closed, wakes), hook("optional.", open, false)] : [hook("", all, wakes)];
  });
}

/** Whether a webhook's name is that of one of a function's. */
export function isWebhookOf(functionName: string, webhookName: string): boolean {
  return webhookName.endsWith(domainOf(functionName));
}

function domainOf(functionName: string): string {
  return `.${functionName}.lull.dev`;
}

/** The custom kinds that have an older version. */
export function convertedApis(functions: FunctionDef[]): Api<unknown>[] {
  return functions.flatMap(apisOf).filter(({ crd }) => crd.older?.length);
}
