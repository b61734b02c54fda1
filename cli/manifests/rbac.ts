import { admissionRulesOf } from "../../shared/api/admission.ts";
import { isApi, isSingleton } from "../../shared/api/crd.ts";
import type { FunctionDef, RbacRule } from "../../shared/api/define.ts";
import { identityOf, interestTriggerOf, SYSTEM_NAMESPACE } from "../../shared/api/install.ts";
import type { Root } from "../../shared/api/root.ts";
import { BROKER } from "../../shared/api/settings.ts";
import { Broker, PingSource, Trigger } from "../../shared/knative/kinds.ts";
import {
  ClusterRole,
  ClusterRoleBinding,
  CustomResourceDefinition,
  Event,
  Lease,
  Role,
  RoleBinding,
  ServiceAccount,
  SubjectAccessReview,
  TokenReview,
} from "../../shared/kube/kinds.ts";
import { crdNameOf, groupOf, type Manifest } from "../../shared/kube/objects.ts";
import { isMarkable } from "../../shared/reconcile/restore.ts";
import { compareText } from "../../shared/util/text.ts";
import { groupBy, sortedUnique } from "../../shared/util/values.ts";
import { manifest } from "./manifest.ts";
import { type InstallOptions, settingIn } from "./options.ts";

/** A rule whose namespace, if it has one, is known. */
export type ScopedRule = RbacRule & { namespace?: string };

/** What the runtime does on a function's behalf, and what the function declares. */
export function rbacOf(fn: FunctionDef, options: InstallOptions): ScopedRule[] {
  const namespace = SYSTEM_NAMESPACE;
  return [
    ...fn.roots.flatMap(rootRbac),
    ...(fn.rbac ?? []).map(({ namespace, ...rule }) => ({
      ...rule,
      namespace: typeof namespace === "object" ? settingIn(options, namespace) : namespace,
    })),
    ...admissionRbac(fn),
    { kind: Event, verbs: ["create"] },
    { kind: TokenReview, verbs: ["create"] },
    { kind: SubjectAccessReview, verbs: ["create"] },
    { kind: Trigger, verbs: ["get", "patch"], namespace, names: [interestTriggerOf(fn.name)] },
    { kind: Lease, verbs: ["get", "create", "patch"], namespace, names: [identityOf(fn.name)] },
    brokerRule(options),
    { kind: PingSource, verbs: ["get", "list", "create", "patch", "delete"], namespace },
  ];
}

export function admissionRbac(fn: FunctionDef): ScopedRule[] {
  return admissionRulesOf(fn).flatMap(({ rbac = [] }) => rbac);
}

/** Lets a sender of events look up the Broker's address. */
export function brokerRule(options: InstallOptions): ScopedRule {
  return { kind: Broker, verbs: ["get"], namespace: SYSTEM_NAMESPACE, names: [settingIn(options, BROKER)] };
}

function rootRbac(root: Root): ScopedRule[] {
  const { kind, finalizer, owns = [] } = root;
  if (isSingleton(kind)) return [];
  const isPatched = finalizer || isMarkable(root) || kind.selector;
  const ofOwnKind = [
    { kind, subresource: "status", verbs: ["patch"] },
    ...(finalizer?.plan ? [{ kind: CustomResourceDefinition, verbs: ["get"], names: [crdNameOf(kind)] }] : []),
  ];
  return [
    { kind, verbs: ["get", "list", ...(isPatched ? ["patch"] : [])] },
    ...(isApi(kind) ? ofOwnKind : []),
    ...owns.map((child) => ({ kind: child, verbs: ["get", "list", "create", "patch", "delete"] })),
    // On a strict cluster, an owner reference that blocks deletion needs this.
    ...(owns.length > 0 ? [{ kind, subresource: "finalizers", verbs: ["update"] }] : []),
  ];
}

/** A ServiceAccount in the install's namespace, with a role and a binding for each scope of its rules. */
export function accountWith(name: string, rbac: ScopedRule[]): Manifest[] {
  const subjects = [{ kind: "ServiceAccount", name, namespace: SYSTEM_NAMESPACE }];
  const roles = [...groupBy(rbac, ({ namespace }) => namespace)].flatMap(([namespace, scoped]) => {
    const [role, binding] = namespace ? [Role, RoleBinding] : [ClusterRole, ClusterRoleBinding];
    const roleRef = { apiGroup: groupOf(role), kind: role.kind, name };
    return [
      manifest(role, { name, namespace }, { rules: rulesOf(scoped) }),
      manifest(binding, { name, namespace }, { roleRef, subjects }),
    ];
  });
  return [manifest(ServiceAccount, { name }), ...roles];
}

/** One rule for all resources of a group that have the same verbs and names. */
export function rulesOf(rbac: ScopedRule[]): object[] {
  const rules = rbac.map(({ kind, subresource, verbs, names }) => ({
    group: groupOf(kind),
    resource: subresource ? `${kind.plural}/${subresource}` : kind.plural,
    verbs,
    names: names && sortedUnique(names),
  }));
  const byResource = [
    ...groupBy(rules, ({ group, resource, names }) => JSON.stringify([group, resource, names])).values(),
  ].flatMap((same) =>
    same.slice(0, 1).map((rule) => ({ ...rule, verbs: sortedUnique(same.flatMap(({ verbs }) => verbs)) })),
  );
  return [...groupBy(byResource, ({ group, verbs, names }) => JSON.stringify([group, verbs, names]))]
    .sort(([a], [b]) => compareText(a, b))
    .flatMap(([, same]) =>
      same.slice(0, 1).map(({ group, verbs, names }) => ({
        apiGroups: [group],
        resources: sortedUnique(same.map(({ resource }) => resource)),
        resourceNames: names,
        verbs,
      })),
    );
}
