import { isApi } from "../../shared/api.ts";
import type { FunctionDef, Right, Root } from "../../shared/define.ts";
import { identityOf, interestTriggerOf, SYSTEM_NAMESPACE } from "../../shared/install.ts";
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
import { Broker, PingSource, Trigger } from "../../shared/kube/knative.ts";
import { crdNameOf, groupOf, type Manifest } from "../../shared/kube/objects.ts";
import { compareText, groupBy, sortedUnique } from "../../shared/model/values.ts";
import { BROKER } from "../../shared/settings.ts";
import { manifest } from "./manifest.ts";
import { type InstallOptions, settingIn } from "./options.ts";

/** What the runtime does on a function's behalf, and what the function declares. */
export function rightsOf(fn: FunctionDef, options: InstallOptions): Right[] {
  const namespace = SYSTEM_NAMESPACE;
  return [
    ...fn.roots.flatMap(rootRights),
    ...(fn.rights ?? []).map((right) =>
      right.namespaceFrom ? { ...right, namespace: settingIn(options, right.namespaceFrom) } : right,
    ),
    ...ruleRights(fn),
    { kind: Event, verbs: ["create"] },
    { kind: TokenReview, verbs: ["create"] },
    { kind: SubjectAccessReview, verbs: ["create"] },
    { kind: Trigger, verbs: ["get", "patch"], namespace, names: [interestTriggerOf(fn.name)] },
    { kind: Lease, verbs: ["get", "patch"], namespace, names: [identityOf(fn.name)] },
    brokerRight(options),
    { kind: PingSource, verbs: ["get", "list", "create", "patch", "delete"], namespace },
  ];
}

export function ruleRights(fn: FunctionDef): Right[] {
  return (fn.admission ?? []).flatMap(({ rights = [] }) => rights);
}

/** Whoever sends events looks up the Broker's address. */
export function brokerRight(options: InstallOptions): Right {
  return { kind: Broker, verbs: ["get"], namespace: SYSTEM_NAMESPACE, names: [settingIn(options, BROKER)] };
}

function rootRights({ kind, finalizer, inheritedFinalizers, finalize }: Root): Right[] {
  if (!isApi(kind)) return [];
  return [
    { kind, verbs: ["get", "list", ...(finalizer || inheritedFinalizers ? ["patch"] : [])] },
    { kind, subresource: "status", verbs: ["patch"] },
    ...(finalize ? [{ kind: CustomResourceDefinition, verbs: ["get"], names: [crdNameOf(kind)] }] : []),
  ];
}

/** A ServiceAccount in `lull-system`, with a role and a binding for each scope of its rights. */
export function accountWith(name: string, rights: Right[]): Manifest[] {
  const subjects = [{ kind: "ServiceAccount", name, namespace: SYSTEM_NAMESPACE }];
  const roles = [...groupBy(rights, ({ namespace }) => namespace)].flatMap(([namespace, scoped]) => {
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
export function rulesOf(rights: Right[]): object[] {
  const rules = rights.map(({ kind, subresource, verbs, names }) => ({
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
