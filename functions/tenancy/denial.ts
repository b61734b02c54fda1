import type { ObserveContext } from "lull";
import { Namespace, Secret } from "lull/kinds";
import { applierOf, type Controller } from "./api.ts";
import { applierFailure, applierStateOf } from "./applier.ts";
import { byPosition, type Position, positionOf } from "./full-sync.ts";
import { mayDo } from "./release/rights.ts";
import { namespaceFailure } from "./tenancies/namespace.ts";
import type { ObservedTenancy } from "./tenancies/observe.ts";

/** Says that an applier can do nothing in any tenancy. The pass then starts on no further one. */
export interface Denial {
  message: string;
  /** The first tenancy that was Forbidden. Each later pass tries it again, and goes on once it has the rights. */
  at: Position;
}

/** Gives a denial if one of these tenancies is Forbidden, and every other would be too. */
export async function findDenial(tenancies: ObservedTenancy[], ctx: ObserveContext): Promise<Denial | undefined> {
  const forbidden = tenancies.filter(isForbidden);
  const [at] = forbidden.map(({ task }) => positionOf(task)).sort(byPosition);
  const message = forbidden[0] && (await whyNoRights(forbidden[0].root, ctx));
  return at && message ? { message, at } : undefined;
}

function isForbidden(tenancy: ObservedTenancy): boolean {
  const failures = [namespaceFailure(tenancy), ...tenancy.releases.map(({ unreadable }) => unreadable)];
  return failures.some((failure) => failure?.state === "Forbidden");
}

/** A release needs its record, and a tenancy with no release needs only its namespace. Neither right is per tenancy. */
async function whyNoRights(root: Controller, ctx: ObserveContext): Promise<string | undefined> {
  const refusal = applierFailure(root, await applierStateOf(root, ctx));
  if (refusal) return refusal.message;
  const { namespace } = root.metadata;
  if (await mayDo({ verb: "get", kind: Secret, namespace }, root, ctx)) return undefined;
  if (await mayDo({ verb: "create", kind: Namespace }, root, ctx)) return undefined;
  return `${applierOf(root)} may neither get Secrets in ${namespace} nor create Namespaces: bind a role to it`;
}
