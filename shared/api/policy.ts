import { groupOf, type Kind } from "../kube/objects.ts";
import type { Selector } from "../kube/selectors.ts";
import type { Operation } from "./admission.ts";
import { identityOf, SYSTEM_NAMESPACE } from "./install.ts";

/** A ValidatingAdmissionPolicy. The API server runs it by itself, so it holds without lull's admission server. */
export interface AdmissionPolicy {
  name: string;
  match: { kind: Kind<unknown>; on: Operation[]; subresources?: string[] }[];
  /** Limits it to these namespaces, and to the objects in them. */
  namespaces?: Selector;
  /** CEL conditions by name. It judges only a request for which all are true. */
  when?: Record<string, string>;
  /** Runs it once for each of these objects, which the rules see as `params`. Use a kind that is built in. */
  forEach?: { kind: Kind<unknown>; labels?: Selector };
  variables?: Record<string, string>;
  /** Each CEL expression that must be true, under the message for its breach. */
  rules: Record<string, string>;
}

/** Gives the user name of a function's ServiceAccount. */
export function userOf(functionName: string): string {
  return `system:serviceaccount:${SYSTEM_NAMESPACE}:${identityOf(functionName)}`;
}

/** Gives CEL that says whether the caller has a right in the whole cluster. `name` is an expression. */
export function callerMay(verb: string, kind: Kind<unknown>, name?: string): string {
  const target = name ? `.name(${name})` : "";
  return `authorizer.group('${groupOf(kind)}').resource('${kind.plural}')${target}.check('${verb}').allowed()`;
}

/** Gives CEL that says whether an update leaves a field alone. The path uses optional steps, as in `spec.?type`. */
export function unchanged(path: string): string {
  return `object.${path} == oldObject.${path}`;
}
