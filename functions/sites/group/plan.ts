import {
  byName,
  compareText,
  create,
  getOwn,
  groupBy,
  invalidSpec,
  isTerminating,
  keptStatus,
  nameOf,
  notReady,
  type Plan,
  type PlannedCondition,
  patch,
  ready,
  sameJson,
  sortedUnique,
  stableMessage,
  summarize,
  type Write,
} from "../../../shared/index.ts";
import { type Batch, batchOf } from "../batch.ts";
import { GROUP_MARK } from "../names.ts";
import { slipIn } from "../slips.ts";
import { supportedCondition } from "../supported.ts";
import { NodeUnit } from "../unit/api.ts";
import type { NodeGroup } from "./api.ts";
import { type AutoUnit, KEYS_HASH_LABEL, keysHashOf, MAX_AUTO_UNITS, selectsAs } from "./auto.ts";
import { faultsOf } from "./faults.ts";
import { memberTest } from "./membership.ts";
import type { Observed } from "./observe.ts";

export function plan(observed: Observed): Plan<NodeGroup> {
  const { root } = observed;
  const faults = faultsOf(root);
  if (faults.length === 0) return converge(observed).plan;
  // The members stay, so that a slip in the spec takes no workload down.
  return { writes: [], status: { ...keptStatus(root), conditions: [invalidSpec(faults), supportedCondition(root)] } };
}

export function finalize(observed: Observed): Plan<NodeGroup> & { release: boolean } {
  const { plan, settled } = converge(observed);
  return { ...plan, release: settled };
}

function converge(observed: Observed): { plan: Plan<NodeGroup>; settled: boolean } {
  const { root, units, progress } = observed;
  const group = nameOf(root);
  const auto = sortAutoUnits(observed);
  const isMember = memberTest(root);
  const members = new Set(units.filter((unit) => isMember(unit) || auto.claimed.has(unit)));
  const slip = slipOf(observed);
  const kept = slip ? units.filter((unit) => !members.has(unit) && hasLabel(unit, group)).map(nameOf) : [];

  const needed = [
    ...units.toSorted(byName).flatMap((unit) => {
      if (!members.has(unit)) return slip ? [] : dismiss(group, unit);
      return admit(group, unit, auto.claimed.has(unit) ? keysHashOf(root) : undefined);
    }),
    ...(auto.tooMany ? [] : auto.missing.map((each) => create(NodeUnit, unitFor(root, each)))),
  ];
  const batch = batchOf(needed, progress);
  const conflicts = [
    ...[...members]
      .filter(({ metadata }) => (getOwn(metadata.labels, group) ?? GROUP_MARK) !== GROUP_MARK)
      .map((unit) => `unit ${nameOf(unit)} has another value in its label ${group}`),
    ...auto.taken.map((name) => `the name ${name} belongs to a unit with another selector`),
  ];

  const nodeUnits = [...members].map(nameOf).sort();
  const conditions = [
    kept.length > 0 && batch.open === 0
      ? notReady("MembersKept", `The label stays on ${summarize(kept.sort(), ", ")}, because ${slip}`)
      : readyCondition(batch, sortedUnique(conflicts), auto.tooMany, nodeUnits),
    supportedCondition(root),
  ];
  const status = { nodeUnits, unitNumber: nodeUnits.length, conditions };
  return { plan: { writes: batch.writes, resume: batch.resume, status }, settled: needed.length === 0 };
}

function slipOf({ root, units }: Observed): string | undefined {
  if (isTerminating(root)) return undefined;
  const existing = new Set(units.map(nameOf));
  const chooses = root.spec?.selector !== undefined || keysHashOf(root) !== undefined;
  return slipIn("spec.nodeUnits", root.spec?.nodeUnits, chooses, (name) => existing.has(name));
}

function hasLabel(unit: NodeUnit, group: string): boolean {
  return getOwn(unit.metadata.labels, group) === GROUP_MARK;
}

interface AutoUnits {
  missing: AutoUnit[];
  /** Units that have the name and the selector of an auto unit, and are yet to be marked as one. */
  claimed: Set<NodeUnit>;
  /** Names that a unit with another selector has. */
  taken: string[];
  tooMany: boolean;
}

function sortAutoUnits({ root, units, found }: Observed): AutoUnits {
  const hash = keysHashOf(root);
  const isMarked = ({ metadata }: NodeUnit): boolean =>
    hash !== undefined && getOwn(metadata.labels, KEYS_HASH_LABEL) === hash;
  const existing = new Map(units.map((unit) => [nameOf(unit), unit]));
  const missing: AutoUnit[] = [];
  const claimed = new Set<NodeUnit>();
  const taken: string[] = [];
  // Different values can give one name, as `a-b`, `c` and `a`, `b-c` do.
  for (const [name, rivals] of [...groupBy(found, (each) => each.name)].sort(([a], [b]) => compareText(a, b))) {
    const unit = existing.get(name);
    if (!unit) missing.push(...rivals.slice(0, 1));
    else if (!isMarked(unit) && rivals.some((each) => selectsAs(unit, each))) claimed.add(unit);
    if (rivals.some((each) => (unit ? !selectsAs(unit, each) : !sameJson(each, rivals[0])))) taken.push(name);
  }
  const count = units.filter(isMarked).length + claimed.size + missing.length;
  return { missing, claimed, taken, tooMany: missing.length > 0 && count > MAX_AUTO_UNITS };
}

function unitFor(group: NodeGroup, { name, matchLabels }: AutoUnit): NodeUnit {
  const labels = { [KEYS_HASH_LABEL]: keysHashOf(group) ?? "", [nameOf(group)]: GROUP_MARK };
  return {
    apiVersion: NodeUnit.apiVersion,
    kind: NodeUnit.kind,
    metadata: { name, labels, annotations: matchLabels },
    spec: { type: "edge", selector: { matchLabels } },
  };
}

function admit(group: string, unit: NodeUnit, keysHash: string | undefined): Write[] {
  const labels = {
    ...(getOwn(unit.metadata.labels, group) === undefined && { [group]: GROUP_MARK }),
    ...(keysHash && { [KEYS_HASH_LABEL]: keysHash }),
  };
  return Object.keys(labels).length > 0 ? [patch(NodeUnit, unit, { metadata: { labels } })] : [];
}

function dismiss(group: string, unit: NodeUnit): Write[] {
  if (!hasLabel(unit, group)) return [];
  const labels = { [group]: null };
  // SuperEdge wrote the Nodes' group label into the unit's spec, where it would outlive the membership.
  const inherited = getOwn(unit.spec?.setNode?.labels, group) === nameOf(unit);
  return [patch(NodeUnit, unit, { metadata: { labels }, ...(inherited && { spec: { setNode: { labels } } }) })];
}

function readyCondition(
  { open, errors }: Batch,
  conflicts: string[],
  tooMany: boolean,
  members: string[],
): PlannedCondition {
  if (open > 0) return notReady("Progressing", `Units left to write: ${open}`);
  if (tooMany)
    return notReady(
      "TooManyUnits",
      `spec.autoFindNodeKeys gives more than ${MAX_AUTO_UNITS} units, so no more are made`,
    );
  if (conflicts.length > 0) return notReady("Conflict", summarize(conflicts));
  if (errors.length > 0)
    return stableMessage(notReady("UnitError", `The API server refused to write ${summarize(errors)}`));
  return ready(`Units in the group: ${members.length}`);
}
