import { type Cause, type Context, util, type Watch } from "lull";
import {
  ConfigMap,
  getEach,
  includesKind,
  Job,
  type Key,
  keyOf,
  metadataOf,
  Namespace,
  Pod,
  sameKind,
} from "lull/kinds";
import { Controller, entriesOf, otherNamespacesIn } from "./api.ts";
import { changesSelection } from "./fleet/selection.ts";
import { chartConfigMaps, listedNamespaces } from "./spec.ts";
import { WORKLOAD_KINDS } from "./workloads.ts";

/** The kinds that are watched in a tenancy's namespace. */
const TENANT_KINDS = [Pod, ...WORKLOAD_KINDS, Job];

export const watches: Watch<Controller>[] = [
  {
    kind: TENANT_KINDS,
    when: namespacesOf,
    toRoots: ({ namespace = "" }, ctx) => findRoots(ctx, (root) => namespacesOf(root).includes(namespace)),
  },
  {
    kind: ConfigMap,
    when: (root) => chartConfigMaps(root).length > 0,
    toRoots: ({ namespace, keys }, ctx) =>
      findRoots(ctx, (root) => keys.some((key) => isChartOf(root, key)), namespace),
  },
  {
    kind: Namespace,
    on: ["add"],
    when: (root) => missingNamespaces(root).length > 0,
    toRoots: ({ names }, ctx) => findRoots(ctx, (root) => listedNamespaces(root).some((name) => names.includes(name))),
  },
  {
    kind: Namespace,
    when: (root) => root.spec?.namespaceSelector !== undefined,
    async toRoots({ names }, ctx) {
      const found = await getEach(names, (name) => ctx.read.get(metadataOf(Namespace), { name }));
      const live = new Map(found.map((each) => [each.metadata.name, each]));
      return findRoots(ctx, (root) => names.some((name) => changesSelection(root, name, live.get(name), ctx.settings)));
    },
  },
  { kind: Controller, toRoots: ({ keys }, ctx) => findRoots(ctx, (root) => adoptingFrom(root, keys).length > 0) },
];

function findRoots({ read }: Context, isAffected: (root: Controller) => boolean, namespace?: string): Promise<Key[]> {
  return read.list(Controller, { namespace }, (root) => (isAffected(root) ? keyOf(root) : undefined));
}

/** Lists the spec's namespaces and the status's, since a removed tenancy stays in the status until it is gone. */
function namespacesOf(root: Controller): string[] {
  const entries = entriesOf(root);
  return util.sortedUnique([
    ...listedNamespaces(root),
    ...entries.keys(),
    ...[...entries.values()].flatMap(otherNamespacesIn),
  ]);
}

export function isChartOf(root: Controller, key: Key): boolean {
  const isBeside = sameKind(key, ConfigMap) && key.namespace === root.metadata.namespace;
  return isBeside && chartConfigMaps(root).includes(key.name);
}

/** Lists the tenancies that a pass's causes concern. */
export function changedTenancies(root: Controller, causes: Cause[]): string[] {
  const keys = causes.filter((cause) => typeof cause === "object");
  const changed = keys.filter((key) => includesKind(TENANT_KINDS, key)).flatMap(({ namespace }) => namespace ?? []);
  const reaching = [...entriesOf(root).values()].filter((entry) =>
    otherNamespacesIn(entry).some((each) => changed.includes(each)),
  );
  return [...changed, ...reaching.map(({ namespace }) => namespace), ...adoptingFrom(root, keys)];
}

/** Lists the tenancies in which a release waits to adopt objects from a Controller among `keys`. */
function adoptingFrom(root: Controller, keys: Key[]): string[] {
  const prefixes = keys.filter((key) => sameKind(key, Controller)).map((key) => `${key.namespace}/${key.name}/`);
  const isTheirs = (holder: string): boolean => prefixes.some((prefix) => holder.startsWith(prefix));
  return [...entriesOf(root).values()]
    .filter(({ chartMessages }) => chartMessages.some(({ waitsFor }) => waitsFor?.some(isTheirs)))
    .map(({ namespace }) => namespace);
}

export function missingNamespaces(root: Controller): string[] {
  return [...entriesOf(root)].flatMap(([namespace, { state }]) => (state === "NamespaceMissing" ? [namespace] : []));
}
