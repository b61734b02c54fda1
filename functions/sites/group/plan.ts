import {
  type Batch,
  batchOf,
  create,
  notReady,
  type Plan,
  type PlanContext,
  type PlannedCondition,
  patch,
  progressOf,
  ready,
  resolvedRefs,
  stableMessage,
  util,
  type Write,
} from "lull";
import { byName, isTerminating, nameOf } from "lull/kinds";
import { GROUP_LABEL_VALUE } from "../labels.ts";
import { unresolvedIn } from "../references.ts";
import { membersKept, type Slip, slipIn } from "../slips.ts";
import { supportedCondition } from "../supported.ts";
import { NodeUnit } from "../unit/api.ts";
import type { NodeGroup } from "./api.ts";
import {
  type AutoUnit,
  autoUnitTest,
  existsRenamed,
  KEYS_HASH_LABEL,
  keysHashOf,
  MAX_AUTO_UNITS,
  selectsAs,
} from "./auto.ts";
import { hasGroupLabel, heldTest, memberTest } from "./membership.ts";
import type { Observed } from "./observe.ts";
import { heldCondition } from "./takeover.ts";
import { validateAutoKeys } from "./validate.ts";

export function plan(observed: Observed, { results }: PlanContext): Plan<NodeGroup> {
  const { root, units } = observed;
  const group = nameOf(root);
  const auto = classifyAutoUnits(observed);
  const isMember = memberTest(root);
  const members = new Set(units.filter((unit) => isMember(unit) || auto.adopted.has(unit)));
  const slip = slipOf(observed);
  const kept = slip ? units.filter((unit) => !members.has(unit) && hasGroupLabel(unit, group)).map(nameOf) : [];

  const needed = [
    ...units.toSorted(byName).flatMap((unit) => {
      if (!members.has(unit)) return slip ? [] : dismiss(group, unit);
      return admit(group, unit, auto.adopted.has(unit) ? keysHashOf(root) : undefined);
    }),
    ...(auto.tooMany ? [] : auto.missing.map((each) => create(NodeUnit, unitFor(root, each)))),
  ];
  const batch = batchOf(needed, progressOf(results, NodeUnit));
  const conflicts = [
    ...[...members]
      .filter(({ metadata }) => (util.getOwn(metadata.labels, group) ?? GROUP_LABEL_VALUE) !== GROUP_LABEL_VALUE)
      .map((unit) => `unit ${nameOf(unit)} has another value in its label ${group}`),
    ...auto.taken.map((name) => `the name ${name} belongs to a unit with another selector`),
  ];

  const nodeUnits = [...members].map(nameOf).sort();
  const unresolved = unresolvedIn("spec.nodeUnits", NodeUnit, root.spec?.nodeUnits, new Set(units.map(nameOf)));
  const heldUnits = units.filter(heldTest(root)).map(nameOf).sort();
  const conditions = [
    slip && kept.length > 0 && batch.open === 0
      ? membersKept(`The label stays on ${util.summarize(kept.sort(), ", ")}`, slip)
      : readyCondition(batch, util.sortedUnique(conflicts), auto.tooMany, members.size, heldUnits),
    supportedCondition(root, validateAutoKeys(root)),
    ...(isTerminating(root) ? [] : [resolvedRefs(unresolved)]),
  ];
  const status = { nodeUnits, unitNumber: nodeUnits.length, ...(heldUnits.length > 0 && { heldUnits }), conditions };
  // Once the group is marked, only its status tells which units are held.
  const stored = new Set(root.status?.heldUnits);
  if (heldUnits.some((name) => !stored.has(name))) return { writes: [], status, statusFirst: true };
  const openEnded = keysHashOf(root) !== undefined;
  return { writes: batch.writes, resume: batch.resume, status, finalized: needed.length === 0, openEnded };
}

function slipOf({ root, units }: Observed): Slip | undefined {
  if (isTerminating(root)) return undefined;
  const selects = root.spec?.selector !== undefined || keysHashOf(root) !== undefined;
  return slipIn("spec.nodeUnits", root.spec?.nodeUnits, selects, new Set(units.map(nameOf)));
}

interface AutoUnits {
  missing: AutoUnit[];
  /** The units that have an auto unit's name and selector, but not its label yet. */
  adopted: Set<NodeUnit>;
  /** The names that belong to a unit with another selector. */
  taken: string[];
  tooMany: boolean;
}

function classifyAutoUnits({ root, units, found }: Observed): AutoUnits {
  const isMarked = autoUnitTest(root);
  const existing = new Map(units.map((unit) => [nameOf(unit), unit]));
  const missing: AutoUnit[] = [];
  const adopted = new Set<NodeUnit>();
  const taken: string[] = [];
  const wanted = found.filter((each) => !existsRenamed(root, each, existing));
  // Different values can give one name, as `a-b`, `c` and `a`, `b-c` do.
  for (const [name, rivals] of [...util.groupBy(wanted, (each) => each.name)].sort(([a], [b]) =>
    util.compareText(a, b),
  )) {
    const unit = existing.get(name);
    if (!unit) missing.push(...rivals.slice(0, 1));
    else if (!isMarked(unit) && rivals.some((each) => selectsAs(unit, each))) adopted.add(unit);
    if (rivals.some((each) => (unit ? !selectsAs(unit, each) : !util.sameJson(each, rivals[0])))) taken.push(name);
  }
  const count = units.filter(isMarked).length + adopted.size + missing.length;
  return { missing, adopted, taken, tooMany: missing.length > 0 && count > MAX_AUTO_UNITS };
}

function unitFor(group: NodeGroup, { name, matchLabels }: AutoUnit): NodeUnit {
  const labels = { [KEYS_HASH_LABEL]: keysHashOf(group) ?? "", [nameOf(group)]: GROUP_LABEL_VALUE };
  return {
    apiVersion: NodeUnit.apiVersion,
    kind: NodeUnit.kind,
    metadata: { name, labels, annotations: matchLabels },
    spec: { type: "edge", selector: { matchLabels } },
  };
}

function admit(group: string, unit: NodeUnit, keysHash: string | undefined): Write[] {
  const labels = {
    ...(util.getOwn(unit.metadata.labels, group) === undefined && { [group]: GROUP_LABEL_VALUE }),
    ...(keysHash && { [KEYS_HASH_LABEL]: keysHash }),
  };
  return Object.keys(labels).length > 0 ? [patch(NodeUnit, unit, { metadata: { labels } })] : [];
}

function dismiss(group: string, unit: NodeUnit): Write[] {
  if (!hasGroupLabel(unit, group)) return [];
  const labels = { [group]: null };
  // SuperEdge wrote the Nodes' group label into the unit's spec, where it would outlive the membership.
  const inherited = util.getOwn(unit.spec?.setNode?.labels, group) === nameOf(unit);
  return [patch(NodeUnit, unit, { metadata: { labels }, ...(inherited && { spec: { setNode: { labels } } }) })];
}

function readyCondition(
  { open, errors }: Batch,
  conflicts: string[],
  tooMany: boolean,
  count: number,
  heldUnits: string[],
): PlannedCondition {
  if (open > 0) return notReady("Progressing", `Units left to write: ${open}`);
  if (tooMany)
    return notReady(
      "TooManyUnits",
      `spec.autoFindNodeKeys gives more than ${MAX_AUTO_UNITS} units, so no more are made`,
    );
  if (conflicts.length > 0) return notReady("Conflict", util.summarize(conflicts));
  if (errors.length > 0)
    return stableMessage(notReady("UnitError", `The API server refused to write ${util.summarize(errors)}`));
  return heldUnits.length > 0 ? heldCondition(heldUnits) : ready(`Units in the group: ${count}`);
}
