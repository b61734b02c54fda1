import type { Request } from "express";
import { SYSTEM_NAMESPACE } from "../api/install.ts";
import { HOST, REQUIRE_TOKEN } from "../api/settings.ts";
import { KnativeService } from "../knative/kinds.ts";
import { SubjectAccessReview, TokenReview } from "../kube/kinds.ts";
import { groupOf, type Kind, type NamespacedName } from "../kube/objects.ts";
import { collectionPath } from "../kube/paths.ts";
import type { Rest } from "../kube/rest.ts";
import type { Client } from "../reconcile/client.ts";
import { BadRequest } from "../util/errors.ts";

export interface Access extends Partial<NamespacedName> {
  verb: string;
  kind: Kind<unknown>;
}

/** Opens every route. The API server has no such verb, so a token with only this right can do nothing else. */
export const INVOKE: Access = { verb: "invoke", kind: KnativeService, namespace: SYSTEM_NAMESPACE };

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
  const { status } = await review(rest, TokenReview, { token });
  if (!status?.authenticated || !status.user)
    throw new BadRequest("the API server does not accept this bearer token", 401);

  const { username: user, uid, groups, extra } = status.user;
  const may = async ({ verb, kind, namespace, name }: Access): Promise<boolean | undefined> => {
    const resourceAttributes = { verb, group: groupOf(kind), resource: kind.plural, namespace, name };
    return (await review(rest, SubjectAccessReview, { user, uid, groups, extra, resourceAttributes })).status?.allowed;
  };
  return async (access) => {
    if ((await may(access)) || (await may(INVOKE))) return;
    const { verb, kind, namespace } = access;
    throw new BadRequest(`${user} may not ${verb} ${kind.plural}${namespace ? ` in ${namespace}` : ""}`, 403);
  };
}

/** Puts a question to the API server. A review is answered in its status, and is not stored. */
export function review<T>(rest: Rest, kind: Kind<T>, spec: object): Promise<T> {
  const body = { apiVersion: kind.apiVersion, kind: kind.kind, spec };
  return rest.call<T>({ method: "POST", path: collectionPath(kind), body });
}
