import { create, type ObserveContext, util } from "lull";
import { clusterKind, groupOf, type Kind, kindId, type Manifest, Pod, ReplicaSet } from "lull/kinds";
import { applierOf, type Controller } from "../api.ts";
import type { Failure } from "../failure.ts";
import { isWorkload } from "../workloads.ts";
import { holdsOthers } from "./annotations.ts";
import type { Ref } from "./render.ts";

/* The API server names one missing right at a time. So after its first denial, lull asks about all that a release needs. */

interface Right {
  verb: string;
  kind: Kind<unknown>;
  namespace?: string;
}

const AccessReview = clusterKind<Manifest>("authorization.k8s.io/v1", "SelfSubjectAccessReview");
const REVIEWS_AT_ONCE = 8;

/** Says whether RBAC gave this message. A quota or a policy answers with a 403 too. */
export function isDenial(message: string): boolean {
  return /User "[^"]*" cannot \w+ resource/.test(message);
}

/** Puts all that the applier lacks before the API server's own message. */
export function withMissingRights<F extends Failure | undefined>(failure: F, missing: string | undefined): F {
  return failure && missing && isDenial(failure.message)
    ? { ...failure, message: `${missing}. ${failure.message}` }
    : failure;
}

/** Says which rights the applier lacks for these objects, if any. */
export async function missingRights(
  refs: Ref[],
  tenancy: string,
  root: Controller,
  ctx: ObserveContext,
): Promise<string | undefined> {
  const rights = rightsFor(refs, tenancy);
  // One answer for all namespaces serves every tenancy of the pass.
  const allowed = await util.mapLimit(
    rights,
    REVIEWS_AT_ONCE,
    async (right) => (await mayDo({ ...right, namespace: undefined }, root, ctx)) || mayDo(right, root, ctx),
  );
  const missing = rights.filter((_, i) => !allowed[i]);
  const byKind = util.groupBy(missing, ({ kind, namespace = tenancy }) =>
    namespace === tenancy ? kind.kind : `${kind.kind} in ${namespace}`,
  );
  const byVerbs = util.groupBy(byKind, ([, each]) => [...new Set(each.map(({ verb }) => verb))].join(", "));
  const texts = [...byVerbs].map(
    ([verbs, kinds]) => `${verbs} on ${util.sortedUnique(kinds.map(([k]) => k)).join(", ")}`,
  );
  return texts.length > 0 ? `the applier lacks ${texts.join("; ")}` : undefined;
}

function rightsFor(refs: Ref[], tenancy: string): Right[] {
  const rights = refs.flatMap((ref): Right[] => {
    const { kind } = ref;
    const namespace = kind.namespaced ? (ref.namespace ?? tenancy) : undefined;
    const verbs = ["get", "create", "patch", ...(holdsOthers(ref) ? [] : ["delete"])];
    const listed = isWorkload(ref) ? [Pod, ...(kind.kind === "Deployment" ? [ReplicaSet] : [])] : [];
    return [
      ...verbs.map((verb) => ({ verb, kind, namespace })),
      ...listed.map((each) => ({ verb: "list", kind: each, namespace })),
    ];
  });
  return util.uniqueBy(rights, idOf);
}

/** A review that gets no answer counts as a yes, so that no right is named in error. */
export function mayDo(right: Right, root: Controller, ctx: ObserveContext): Promise<boolean> {
  return ctx.once(`${applierOf(root)} may ${idOf(right)}`, async () => {
    const { verb, kind, namespace } = right;
    const spec = { resourceAttributes: { verb, group: groupOf(kind), resource: kind.plural, namespace } };
    const review = { apiVersion: AccessReview.apiVersion, kind: AccessReview.kind, metadata: { name: "" }, spec };
    // The API server refuses a review that has a name, but a write needs one.
    const result = await ctx.dryRun({ ...create(AccessReview, review), at: { name: "review" }, as: applierOf(root) });
    const status = result.outcome === "done" ? result.object?.status : undefined;
    return !util.isRecord(status) || status.allowed !== false;
  });
}

function idOf({ verb, kind, namespace = "" }: Right): string {
  return `${verb} ${kindId(kind)} ${namespace}`;
}
