import {
  ConfigMap,
  DaemonSet,
  Deployment,
  type Interest,
  Job,
  type Key,
  type Kind,
  keyOf,
  type Members,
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

export function interest(root: Controller): Interest[] {
  return [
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

export const members: Members[] = [
  { kinds: TENANT_KINDS, toRoots: rootsOfTenancy },
  { kinds: [ConfigMap], toRoots: rootsOfCharts },
];
