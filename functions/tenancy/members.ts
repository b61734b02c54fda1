import {
  type Cause,
  ConfigMap,
  DaemonSet,
  Deployment,
  type Interest,
  Job,
  type Key,
  type Kind,
  keyOf,
  type Members,
  Namespace,
  Pod,
  type Reader,
  StatefulSet,
  sortedUnique,
} from "../../shared/index.ts";
import { Controller, entriesOf } from "./api.ts";
import { chartConfigMaps, listedNamespaces } from "./spec.ts";

const TENANT_KINDS: Kind<unknown>[] = [Pod, Deployment, StatefulSet, DaemonSet, Job];

export function isTenantObject(key: Key): boolean {
  return TENANT_KINDS.some(({ kind }) => kind === key.kind);
}

export function isChartOf(root: Controller, { kind, namespace, name }: Key): boolean {
  return kind === ConfigMap.kind && namespace === root.metadata.namespace && chartConfigMaps(root).includes(name);
}

/** A removed tenancy is in the status until it is gone. */
export function namespacesOf(root: Controller): string[] {
  return sortedUnique([...listedNamespaces(root), ...entriesOf(root).keys()]);
}

/** The tenancies in which a release waits to adopt from one of these Controllers. */
export function adoptingFrom(root: Controller, causes: Cause[]): string[] {
  const holders = causes.flatMap((cause) =>
    typeof cause === "object" && cause.kind === Controller.kind ? [`${cause.namespace}/${cause.name}/`] : [],
  );
  const isTheirs = (claim: string): boolean => holders.some((holder) => claim.startsWith(holder));
  return [...entriesOf(root).values()]
    .filter(({ chartMessages }) => chartMessages.some(({ waitsFor }) => waitsFor?.some(isTheirs)))
    .map(({ namespace }) => namespace);
}

export function missingNamespaces(root: Controller): string[] {
  return [...entriesOf(root).values()].flatMap(({ namespace, state }) =>
    state === "NamespaceMissing" ? [namespace] : [],
  );
}

export function interest(root: Controller): Interest[] {
  return [
    ...(missingNamespaces(root).length > 0 ? [{ kind: Namespace, on: ["add" as const] }] : []),
    ...namespacesOf(root).flatMap((namespace) => TENANT_KINDS.map((kind) => ({ kind, namespace }))),
    ...(chartConfigMaps(root).length > 0 ? [{ kind: ConfigMap, namespace: root.metadata.namespace }] : []),
  ];
}

function rootsOfTenancy([changed]: Key[], read: Reader): Promise<Key[]> {
  return read.list(Controller, {}, (root) =>
    namespacesOf(root).includes(changed?.namespace ?? "") ? keyOf(root) : undefined,
  );
}

function rootsOfCharts(changed: Key[], read: Reader): Promise<Key[]> {
  return read.list(Controller, { namespace: changed[0]?.namespace }, (root) =>
    changed.some((key) => isChartOf(root, key)) ? keyOf(root) : undefined,
  );
}

function rootsOfNamespaces(changed: Key[], read: Reader): Promise<Key[]> {
  return read.list(Controller, {}, (root) =>
    changed.some(({ name }) => listedNamespaces(root).includes(name)) ? keyOf(root) : undefined,
  );
}

function adoptersOf(changed: Key[], read: Reader): Promise<Key[]> {
  return read.list(Controller, {}, (root) => (adoptingFrom(root, changed).length > 0 ? keyOf(root) : undefined));
}

export const members: Members[] = [
  { kinds: TENANT_KINDS, toRoots: rootsOfTenancy },
  { kinds: [ConfigMap], toRoots: rootsOfCharts },
  { kinds: [Namespace], toRoots: rootsOfNamespaces },
  { kinds: [Controller], toRoots: adoptersOf },
];
