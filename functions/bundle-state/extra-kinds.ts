import { defineSetting, type Reader, util } from "lull";
import { groupOf, guessedPlural, type Kind, type Obj } from "lull/kinds";
import { isDnsLabel, isDnsSubdomain, listOf } from "lull/schema";
import { ALL_KINDS } from "./kinds.ts";

const MAX_KINDS = 20;

/** Further member kinds, each as `plural.group/version`, or as `plural/v1` in the core group. */
export const EXTRA_KINDS = defineSetting("BUNDLE_EXTRA_KINDS", "", (text) => {
  const kinds = util.uniqueBy(listOf(parseKind)(text), resourceText);
  const repeated = kinds.find((kind, i) => kinds.findIndex((other) => isSameResource(kind, other)) < i);
  if (repeated) throw new Error(`${util.quote(resourceText(repeated))} is listed in two versions`);
  if (kinds.length > MAX_KINDS) throw new Error(`it lists more than ${MAX_KINDS} kinds`);
  return kinds;
});

/** The setting's kinds as the cluster serves them, and a text for each that cannot be a member. */
export interface ExtraKinds {
  served: Kind[];
  unresolved: string[];
}

function parseKind(text: string): Kind {
  const [, plural = "", group, version = ""] = /^([^./]+)(?:\.([^/]+))?\/([^/]+)$/.exec(text) ?? [];
  if (!isDnsLabel(plural) || !isDnsLabel(version) || (group === undefined ? version !== "v1" : !isDnsSubdomain(group)))
    throw new Error(`${util.quote(text)} is not plural.group/version or plural/v1, such as persistentvolumeclaims/v1`);
  const kind = standIn(group ? `${group}/${version}` : version, plural);
  if (ALL_KINDS.some((each) => isSameResource(each, kind)))
    throw new Error(`${util.quote(text)} is a member kind already`);
  return kind;
}

/** An install knows only the plural. Knative asks for a kind, so it gets a name from which it guesses that plural. */
function standIn(apiVersion: string, plural: string): Kind {
  const singulars = [plural.replace(/ies$/, "y"), plural.slice(0, -1)];
  const kind = singulars.find((each) => guessedPlural(each) === plural) ?? plural;
  return { apiVersion, kind, plural, namespaced: true, byPlural: true };
}

/** Gives the name that events have for the kind of a member that is an extra one. */
export function eventKindOf({ apiVersion, kind }: Pick<Obj, "apiVersion" | "kind">): string {
  return standIn(apiVersion, guessedPlural(String(kind))).kind;
}

export async function discoverKinds(kinds: Kind[], read: Reader): Promise<ExtraKinds> {
  const found = await Promise.all(kinds.map(({ apiVersion, plural }) => read.discover(apiVersion, { plural })));
  const unresolved = kinds.flatMap((kind, i) => {
    const why = found[i] ? "is cluster-scoped, so no bundle may see it" : "is not served by this cluster";
    return found[i]?.namespaced ? [] : [`${EXTRA_KINDS.name}: ${resourceText(kind)} ${why}`];
  });
  return { served: found.flatMap((kind) => (kind?.namespaced ? [kind] : [])), unresolved };
}

function isSameResource(a: Kind, b: Kind): boolean {
  return a.plural === b.plural && groupOf(a) === groupOf(b);
}

function resourceText({ plural, apiVersion }: Kind): string {
  return `${plural}${apiVersion.includes("/") ? "." : "/"}${apiVersion}`;
}
