import { type Reader, type Upstream, util } from "lull";
import {
  ClusterRole,
  ClusterRoleBinding,
  getEach,
  groupOf,
  kubectlPatch,
  type NamespacedName,
  removalSteps,
  ServiceAccount,
} from "lull/kinds";
import { Machine, MachineDeployment, MachineSet } from "./api.ts";

type Rule = NonNullable<ClusterRole["rules"]>[number];

const GROUP = groupOf(Machine);
const READ = ["get", "list", "watch"];
/** The verbs that the provider keeps on each resource. It keeps all that it has on any other. */
const KEPT = new Map([
  [Machine.plural, [...READ, "update", "patch", "delete"]],
  ...[MachineSet, MachineDeployment].flatMap(({ plural }) =>
    [plural, `${plural}/status`].map((each) => [each, READ] as const),
  ),
]);

/** It is also the provider that turns Machines into Nodes, so it keeps running, and so do its webhooks. */
export const kubermatic: Upstream = {
  name: "Kubermatic's machine-controller",
  programs: /^machine-controller$/,
  stop: "keep it running, but take away its rights to write MachineDeployments and MachineSets, and to create Machines",
  restrain,
  webhooks: { names: /(^|\.)(machine-controller\.kubermatic\.io|operatingsystemmanager\.k8c\.io)$/, areNeeded: true },
};

/** Narrows the roles that are bound to this account alone, since another subject may need all of one. */
async function restrain({ namespace, name }: NamespacedName, read: Reader): Promise<string[]> {
  const bindings = await read.list(ClusterRoleBinding, {}, ({ roleRef, subjects = [] }) => ({
    role: roleRef.name,
    isAccount: subjects.map(
      (each) => each.kind === ServiceAccount.kind && each.namespace === namespace && each.name === name,
    ),
  }));
  const names = bindings
    .filter(({ isAccount }) => isAccount.includes(true))
    .filter(({ role }) => !bindings.some((other) => other.role === role && other.isAccount.includes(false)))
    .map(({ role }) => role);
  const roles = await getEach(util.sortedUnique(names), (role) => read.get(ClusterRole, { name: role }));
  return roles.flatMap(({ metadata, rules = [] }) => {
    const wide = rules.filter(isTooWide);
    const steps = [
      ...removalSteps("/rules", rules, isTooWide),
      ...wide.flatMap(narrowed).map((value) => ({ op: "add", path: "/rules/-", value })),
    ];
    return wide.length > 0 ? [kubectlPatch(ClusterRole, metadata, steps)] : [];
  });
}

function isTooWide({ apiGroups = [], resources = [], verbs }: Rule): boolean {
  const givesMore = (resource: string): boolean => verbs.some((verb) => KEPT.get(resource)?.includes(verb) === false);
  return apiGroups.join() === GROUP && resources.some(givesMore);
}

function narrowed(rule: Rule): Rule[] {
  const { resources = [], verbs } = rule;
  const keptOn = (resource: string): string[] =>
    KEPT.get(resource)?.filter((verb) => verbs.includes(verb) || verbs.includes("*")) ?? verbs;
  return [...util.groupBy(resources, (resource) => keptOn(resource).join())]
    .filter(([kept]) => kept !== "")
    .map(([kept, same]) => ({ ...rule, resources: same, verbs: kept.split(",") }));
}
