import { util } from "lull";
import { isTerminating, nameOf, type Obj } from "lull/kinds";
import type { NodeGroup } from "../group/api.ts";
import { memberTest } from "../group/membership.ts";
import { validate } from "../group/validate.ts";
import { readyReason } from "../read.ts";
import type { EDeployment } from "./api.ts";

type Placement = EDeployment["spec"]["placement"];

/** An EDeployment's targets, and each sign that their list may be shorter than its author meant. */
export interface Resolution {
  /** The names of units or Nodes, sorted. */
  targets: string[];
  /** The same, in the order of a staged rollout. */
  order: string[];
  /** A clause for each name that matches nothing. */
  missing: string[];
  /** A clause for each named group that exists, but may have lost members by a slip. */
  doubts: string[];
  /** The named groups whose status does not list their present members yet. */
  pendingGroups: string[];
}

export const NO_TARGETS: Resolution = { targets: [], order: [], missing: [], doubts: [], pendingGroups: [] };

/** Lists the units that a placement names, directly or through these groups. They need not exist. */
export function unitsNamed(placement: Placement, groups: NodeGroup[]): string[] {
  const members = new Map(groups.map((group) => [nameOf(group), group.status?.nodeUnits?.toSorted()]));
  return [...(placement?.nodeUnits ?? []), ...(placement?.nodeGroups ?? []).flatMap((name) => members.get(name) ?? [])];
}

export function resolveNodes(selected: string[]): Resolution {
  const missing = selected.length > 0 ? [] : ["spec.template.spec.nodeSelector matches no Node"];
  return { ...NO_TARGETS, targets: selected.toSorted(), order: selected.toSorted(), missing };
}

/** Finds a placement's targets. `groups` are those that it names, and `units` are all that exist. */
export function resolveSites(placement: Placement, groups: NodeGroup[], units: Obj[]): Resolution {
  const unitsByName = new Map(units.map((unit) => [nameOf(unit), unit]));
  const groupsByName = new Map(groups.map((group) => [nameOf(group), group]));
  const order = [...new Set(unitsNamed(placement, groups))].filter((name) => unitsByName.has(name));
  const targets = order.toSorted();
  const live = groups.filter((group) => !isTerminating(group));
  const absent = (names: string[] | undefined, among: ReadonlyMap<string, Obj>, say: (name: string) => string) =>
    util.sortedUnique(names ?? []).flatMap((name) => {
      const object = among.get(name);
      if (!object) return [`${say(name)} does not exist`];
      return isTerminating(object) ? [`${say(name)} is being deleted`] : [];
    });

  return {
    targets,
    order,
    missing: [
      ...absent([...(placement?.nodeUnits ?? []), ...targets], unitsByName, (name) => `NodeUnit ${name}`),
      ...absent(placement?.nodeGroups, groupsByName, (name) => `NodeGroup ${name}`),
      ...live.flatMap((group) =>
        absent(
          group.spec?.nodeUnits,
          unitsByName,
          (name) => `NodeGroup ${nameOf(group)} names NodeUnit ${name}, which`,
        ),
      ),
    ],
    doubts: live.flatMap((group) => {
      const doubt = doubtOf(group, units);
      return doubt ? [`NodeGroup ${nameOf(group)} ${doubt}`] : [];
    }),
    pendingGroups: live.filter((group) => isPending(group, units)).map(nameOf),
  };
}

function doubtOf(group: NodeGroup, units: Obj[]): string | undefined {
  if (validate(group).length > 0) return "has an invalid spec";
  if (["UnitError", "Contested"].includes(readyReason(group) ?? "")) return "could not write all its units";
  const findsNone = (spec: NodeGroup["spec"]): boolean => !units.some(memberTest({ ...group, spec }));
  const { selector, autoFindNodeKeys } = group.spec ?? {};
  if (findsNone(group.spec)) return "has no members";
  if (selector && findsNone({ selector })) return "has a selector that matches no unit";
  if (autoFindNodeKeys?.length && findsNone({ autoFindNodeKeys })) return "finds no unit by its autoFindNodeKeys";
  return undefined;
}

/** Whether a group's status lags behind its spec and its units, as it does just after a name is corrected. */
function isPending(group: NodeGroup, units: Obj[]): boolean {
  const listed = group.status?.nodeUnits;
  // A group that is still writing, or that waits for a backup, may be about to get an auto unit again.
  if (!listed || ["Progressing", "Restoring"].includes(readyReason(group) ?? "")) return true;
  return (
    validate(group).length === 0 &&
    !util.sameJson(listed.toSorted(), units.filter(memberTest(group)).map(nameOf).sort())
  );
}
