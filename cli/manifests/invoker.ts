import { identityOf, PROXY_ACCOUNT } from "../../shared/api/install.ts";
import { KnativeService } from "../../shared/knative/kinds.ts";
import { ClusterRole, Pod, ServiceAccount } from "../../shared/kube/kinds.ts";
import type { Manifest } from "../../shared/kube/objects.ts";
import { INVOKE } from "../../shared/server/auth.ts";
import { manifest } from "./manifest.ts";
import { accountWith, rulesOf } from "./rbac.ts";

/** The account whose token `lull proxy` sends, and the role that lets a person run it. Nobody is bound to that. */
export function invoker(): Manifest[] {
  const rules = rulesOf([
    { kind: KnativeService, verbs: ["get", "list"] },
    { kind: ServiceAccount, subresource: "token", verbs: ["create"], names: [PROXY_ACCOUNT] },
    { kind: Pod, verbs: ["list"] },
    { kind: Pod, subresource: "portforward", verbs: ["get", "create"] },
  ]);
  return [
    ...accountWith(PROXY_ACCOUNT, [{ kind: INVOKE.kind, verbs: [INVOKE.verb], namespace: INVOKE.namespace }]),
    manifest(ClusterRole, { name: identityOf("invoker") }, { rules }),
  ];
}
