import { type Reader, util } from "lull";
import { getAll, type Kind, metadataOf, Node, nameOf, type Obj } from "lull/kinds";
import { isDnsSubdomain } from "lull/schema";
import { NodeGroup } from "../group/api.ts";
import { bare } from "../read.ts";
import { existingAmong, unresolvedIn } from "../references.ts";
import { NodeUnit } from "../unit/api.ts";
import { type EDeployment, modeOf } from "./api.ts";
import { NO_TARGETS, type Resolution, resolveNodes, resolveSites } from "./targets.ts";

/** What the names in an EDeployment's spec stand for. */
export interface References extends Resolution {
  /** The overrides' targets that match no unit or Node. */
  unknownTargets: string[];
  /** Whether a selector finds some of the targets. */
  selects: boolean;
}

export async function readTargets(root: EDeployment, read: Reader): Promise<References> {
  const resolution = await resolve(root, read);
  const current = new Set(resolution.targets);
  const others = overriddenTargets(root).filter((name) => !current.has(name));
  const existing = await existingAmong(read, targetKindOf(root), others);
  return { ...resolution, unknownTargets: others.filter((name) => !existing.has(name)) };
}

export function overriddenTargets({ spec }: EDeployment): string[] {
  return util.sortedUnique((spec.overrides ?? []).flatMap(({ targets = [] }) => targets));
}

export function unresolvedOverrides(root: EDeployment, unknownTargets: string[]): string[] {
  return unresolvedIn("spec.overrides", targetKindOf(root), unknownTargets);
}

function targetKindOf(root: EDeployment): Kind<Obj> {
  return modeOf(root) === "Site" ? NodeUnit : Node;
}

async function resolve(root: EDeployment, read: Reader): Promise<Omit<References, "unknownTargets">> {
  const { placement, template } = root.spec;
  if (placement) {
    const names = placement.nodeGroups?.filter(isDnsSubdomain) ?? [];
    const groups = await getAll(read, NodeGroup, { names }, (group) => group);
    const selects = groups.some(({ spec }) => spec?.selector || spec?.autoFindNodeKeys?.length);
    return { ...resolveSites(placement, groups, await read.list(metadataOf(NodeUnit), {}, bare)), selects };
  }
  if (!modeOf(root)) return { ...NO_TARGETS, selects: false };
  const labels = { matchLabels: template.spec?.nodeSelector };
  return { ...resolveNodes(await read.list(metadataOf(Node), { labels }, nameOf)), selects: true };
}
