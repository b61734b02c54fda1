import type { Request } from "express";
import { SYSTEM_NAMESPACE } from "../api/install.ts";
import { HOST, REQUIRE_TOKEN } from "../api/settings.ts";
import { KnativeService } from "../knative/kinds.ts";
import { SubjectAccessReview, TokenReview } from "../kube/kinds.ts";
import { groupOf, type Kind, type NamespacedName } from "../kube/objects.ts";
import { collectionPath } from "../kube/paths.ts";
import type { Rest } from "../kube/rest.ts";
import type { Client } from "../reconcile/client.ts";
import { Slots } from "../util/concurrency.ts";
import { BadRequest, Unavailable } from "../util/errors.ts";
import { jsonIn } from "../util/json.ts";
import { isRecord } from "../util/values.ts";

export interface Access extends Partial<NamespacedName> {
  verb: string;
  kind: Kind<unknown>;
}

/** Opens every route. The API server has no such verb, so a token with only this right can do nothing else. */
export const INVOKE: Access = { verb: "invoke", kind: KnativeService, namespace: SYSTEM_NAMESPACE };

/** A token for this audience opens lull's routes, but not the API server, so whoever overhears it gains little. */
const AUDIENCE = "lull";
const MAX_WAITING_REVIEWS = 256;
const reviews = new Slots(4);

/** Throws a 403 unless the caller may do this in the cluster. */
export type Authorize = (access: Access) => Promise<void>;

/**
 * Throws a 401 unless the request has a token that the API server knows. A server that was bound to loopback asks
 * for none. The peer's address cannot tell: behind queue-proxy it is always loopback.
 */
export async function authenticate({ rest, settings }: Client, request: Request): Promise<Authorize> {
  const loopback = /^(localhost|::1|127(\.\d+){3})$/.test(settings.get(HOST));
  if (loopback && !settings.get(REQUIRE_TOKEN)) return async () => {};

  const token = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? "")?.[1];
  if (!token) throw new BadRequest("this route needs a bearer token in the Authorization header", 401);
  const audiences = claimsAudience(token) ? [AUDIENCE] : undefined;
  const { status } = await inTurn(() => review(rest, TokenReview, { token, audiences }));
  if (!status?.authenticated || !status.user || (audiences && !status.audiences?.includes(AUDIENCE)))
    throw new BadRequest("the API server does not accept this bearer token", 401);

  const { username: user, uid, groups, extra } = status.user;
  const may = async ({ verb, kind, namespace, name }: Access): Promise<boolean | undefined> => {
    const resourceAttributes = { verb, group: groupOf(kind), resource: kind.plural, namespace, name };
    const spec = { user, uid, groups, extra, resourceAttributes };
    return (await inTurn(() => review(rest, SubjectAccessReview, spec))).status?.allowed;
  };
  return async (access) => {
    if ((await may(access)) || (await may(INVOKE))) return;
    const { verb, kind, namespace } = access;
    throw new BadRequest(`${user} may not ${verb} ${kind.plural}${namespace ? ` in ${namespace}` : ""}`, 403);
  };
}

/** Says whether a token is a JWT that names lull's audience. Only the API server's review tells whether that is true. */
function claimsAudience(token: string): boolean {
  const claims = jsonIn(Buffer.from(token.split(".")[1] ?? "", "base64url").toString());
  return isRecord(claims) && [claims.aud].flat().includes(AUDIENCE);
}

/** Reviews share their connections with the passes, and anyone can ask for one. So only a few run, and only some wait. */
function inTurn<R>(work: () => Promise<R>): Promise<R> {
  if (reviews.waiting >= MAX_WAITING_REVIEWS) throw new Unavailable("too many tokens wait to be checked; try again");
  return reviews.hold(work);
}

/** Puts a question to the API server. A review is answered in its status, and is not stored. */
export function review<T>(rest: Rest, kind: Kind<T>, spec: object): Promise<T> {
  const body = { apiVersion: kind.apiVersion, kind: kind.kind, spec };
  return rest.call<T>({ method: "POST", path: collectionPath(kind), body });
}
