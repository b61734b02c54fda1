import { guessedPlural } from "../kube/kinds.ts";
import { isDnsLabel, isDnsSubdomain, isLabelKey, isServiceName, validateText } from "../kube/names.ts";
import { groupOf, type Kind, versionOf } from "../kube/objects.ts";
import { validateSelector } from "../kube/selectors.ts";
import { repeatedIn } from "../util/values.ts";
import { isApi, isSingleton } from "./crd.ts";
import type { FunctionDef } from "./define.ts";
import type { Root } from "./root.ts";
import { isWatchable, kindsOf } from "./watches.ts";

/* A project is bundled without a type check, so these checks do not trust the types. */

/** A function's alarms have its name and 23 characters more, and Knative allows 63. */
const MAX_NAME = 40;
/** The install has an account or a role of each of these names. */
export const RESERVED_NAMES = ["admission", "cli", "invoker", "proxy", "source", "state-metrics"];

type Found = string | false | undefined;

/** Lists what cannot work in a function's declaration. */
export function mistakesIn({ name = "", roots = [] }: FunctionDef): string[] {
  const isName = isServiceName(name, MAX_NAME);
  const kindless = roots.findIndex((root) => !isKind(root?.kind));
  if (kindless >= 0) return [`roots[${kindless}] has no kind`];
  const repeated = repeatedIn(roots.map(({ kind }) => kind.kind));
  return [
    ...validateText(
      "name",
      name,
      isName,
      `a DNS label that starts with a letter and has at most ${MAX_NAME} characters`,
    ),
    ...(RESERVED_NAMES.includes(name) ? ["a part of the install has that name"] : []),
    ...(roots.length === 0 ? ["it has no root"] : []),
    ...repeated.map((kind) => `it has two roots of the kind ${kind}`),
    ...roots.flatMap((root) => mistakesInRoot(root).map((mistake) => `root ${root.kind.kind}: ${mistake}`)),
  ];
}

function isKind(kind: Partial<Kind<unknown>> | undefined): boolean {
  return [kind?.apiVersion, kind?.kind, kind?.plural].every((each) => typeof each === "string");
}

function mistakesInRoot(root: Root): string[] {
  const { kind, owns = [], watches = [], finalizer = {}, canary } = root;
  const others = [...owns, ...watches.flatMap(kindsOf)];
  if (!others.every(isKind)) return ["owns or watches has something that is no kind"];
  const unwatchable = [...others, ...(kind.selector ? [kind] : [])].find((each) => !isWatchable(each));
  const clusterScoped = kind.namespaced && owns.find((each) => !each.namespaced);
  const found: Found[] = [
    ...mistakesInKind(root),
    ...(["observe", "plan"] as const).map((part) => typeof root[part] !== "function" && `it has no ${part}`),
    watches.some(({ toRoots }) => typeof toRoots !== "function") && "one of its watches has no toRoots",
    ...[kind, ...others].flatMap((each) => validateSelector(each.selector ?? {}, `the selector of ${each.kind}`)),
    !finalizer.name !== !finalizer.plan && "a finalizer needs both a name and a plan",
    finalizer.name !== undefined &&
      !(finalizer.name.includes("/") ? isLabelKey(finalizer.name) : isApi(kind)) &&
      "a finalizer's name must be like example.com/clean-up",
    finalizer.afterGone && !finalizer.plan && "finalizer.afterGone needs finalizer.plan",
    unwatchable &&
      `Knative cannot watch ${unwatchable.kind}: it would ask for ${guessedPlural(unwatchable.kind)}, not ${unwatchable.plural}`,
    clusterScoped && `it is namespaced, so it cannot own the cluster-scoped kind ${clusterScoped.kind}`,
    canary && !isWatchable(kind) && "Knative cannot watch its kind, so a canary would get no answer",
  ];
  return found.filter((mistake) => typeof mistake === "string");
}

function mistakesInKind(root: Root): Found[] {
  const { kind, owns = [], finalizer = {}, validate, canary } = root;
  if (isSingleton(kind))
    return [
      Boolean(owns.length > 0 || finalizer.name || validate || canary) &&
        "a singleton is not stored, so it cannot have owns, a finalizer, validate or a canary",
    ];
  if (isApi(kind)) {
    const group = groupOf(kind);
    return [
      !(group.includes(".") && isDnsSubdomain(group) && isDnsLabel(versionOf(kind))) &&
        "its apiVersion must be like example.com/v1",
      !isDnsLabel(kind.plural) && "its plural must be a DNS label, in lower case",
      !kind.crd.schema?.properties?.status && "its schema has no status, so no condition could be stored",
      kind.selector && "its kind is the function's own, so it cannot be labelled",
    ];
  }
  const ownOnly = (["admission", "canary", "delegate", "gauges", "preview"] as const).find((part) => root[part]);
  return [
    !kind.selector && "its kind must come from defineApi, labelled or singleton",
    ownOnly && `its kind is labelled, so it cannot have ${ownOnly}`,
  ];
}
