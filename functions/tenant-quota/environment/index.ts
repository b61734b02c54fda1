import {
  defineRoot,
  type Interest,
  LimitRange,
  Namespace,
  NetworkPolicy,
  ResourceQuota,
  ServiceAccount,
} from "../../../shared/index.ts";
import { UPSTREAM_FINALIZERS } from "../labels.ts";
import { Environment, namespacesOf } from "./api.ts";
import { observe } from "./observe.ts";
import { plan } from "./plan.ts";
import { pullSecretsOf } from "./pull-secrets.ts";
import { finalize } from "./release.ts";

function interest(root: Environment): Interest[] {
  const kinds = [ResourceQuota, LimitRange, NetworkPolicy, ...(pullSecretsOf(root).size > 0 ? [ServiceAccount] : [])];
  return [
    { kind: Namespace },
    ...namespacesOf(root).flatMap((namespace) => kinds.map((kind) => ({ kind, namespace }))),
  ];
}

export const environmentRoot = defineRoot({
  kind: Environment,
  interest,
  observe,
  plan,
  finalize,
  finalizer: "finalizer.gems.kubegems.io/namespace",
  inheritedFinalizers: UPSTREAM_FINALIZERS,
});
