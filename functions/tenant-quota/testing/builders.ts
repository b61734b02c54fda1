import type { Plan, Write } from "lull";
import { controllerReference, identityMark, type Obj } from "lull/kinds";
import { Settings } from "lull/schema";
import type { Root } from "../../../shared/api/root.ts";
import { planFirstRound } from "../../../shared/reconcile/round.ts";
import { API_VERSION } from "../api.ts";
import { madeAs } from "../copies.ts";
import { labelsOf } from "../environment/api.ts";
import { CLAIM_ANNOTATION, GENERATION_ANNOTATION } from "../labels.ts";

/* Objects as they are stored, all of tenant `acme`. A size is an amount of `limits.cpu`. */

export const now = new Date("2030-01-01T12:00:00Z");
export const ctx = { now, results: [] };
export const settings = new Settings({});
export const CPU = "limits.cpu";
export const deleted = { deletionTimestamp: "2030-01-01T11:00:00Z" };
export const paused = { annotations: { "lull.dev/paused": "true" } };

export function stored(kind: string, name: string, fields = {}, metadata = {}) {
  const identity = { name, uid: `${kind}-${name}`, resourceVersion: "7", generation: 1 };
  return { apiVersion: API_VERSION, kind, metadata: { ...identity, ...metadata }, ...fields };
}

export const ownedBy = (owner: Obj) => ({ ownerReferences: [controllerReference(owner)] });

/** A root as a backup tool restores it: its uid was `former`. */
export function restored<T extends Obj>(root: T): T {
  const annotations = identityMark(root.metadata.name, "former");
  return {
    ...root,
    metadata: { ...root.metadata, generation: 1, creationTimestamp: "2030-01-01T11:59:00Z", annotations },
  };
}

export const orphaned = <T extends Obj>(child: T): T => ({
  ...child,
  metadata: { ...child.metadata, ownerReferences: undefined },
});

export const aTenant = (metadata = {}) => stored("Tenant", "acme", { spec: { admin: [] } }, metadata);

export function anEnvironment(name: string, size: number | string, spec = {}, metadata = {}) {
  const base = { tenant: "acme", project: "shop", namespace: name, deletePolicy: "delLabels" };
  const environment = stored("Environment", name, { spec: { ...base, resourceQuota: { [CPU]: size }, ...spec } });
  return { ...environment, metadata: { ...environment.metadata, labels: labelsOf(environment), ...metadata } };
}

/** Of the Environment's present generation, unless another is given. */
export const aGrant = ({ metadata }: Obj, size: number, generation = metadata.generation) => ({
  environment: metadata.name,
  uid: metadata.uid,
  generation,
  resources: { [CPU]: String(size), "limits.memory": "0", "requests.storage": "0" },
});

export const aBudget = (size: number | string, grants = [], metadata = {}) =>
  stored("TenantResourceQuota", "acme", { spec: { hard: { [CPU]: size } }, status: { grants } }, metadata);

const countedAt = (hard: object) => ({
  spec: { hard },
  status: { hard, used: Object.fromEntries(Object.keys(hard).map((key) => [key, "0"])) },
});

/** Stamped with the Environment's present generation, unless another is given. Kubernetes has counted no use in it. */
export const aQuota = (environment, size: number | string, stamp = environment.metadata.generation, hard = {}) =>
  stored("ResourceQuota", "default", countedAt({ ...hard, [CPU]: String(size) }), {
    namespace: environment.spec.namespace,
    labels: labelsOf(environment),
    annotations: {
      [GENERATION_ANNOTATION]: String(stamp),
      ...madeAs({ namespace: environment.spec.namespace, name: "default" }),
    },
    ...ownedBy(environment),
  });

export const aNamespaceOf = (environment, annotations = {}, metadata = {}) =>
  stored(
    "Namespace",
    environment.spec.namespace,
    {},
    {
      labels: labelsOf(environment),
      annotations: { [CLAIM_ANNOTATION]: environment.metadata.uid, ...annotations },
      ...metadata,
    },
  );

/** Plans a round as the runtime does, which includes validating the root. `observed` stands in for the reads. */
export const roundOf = (def: Root, observed, results = []) =>
  planFirstRound({ ...def, observe: async () => observed }, observed.root, { settings, results, now: () => now });

export const refsOf = ({ status }: Plan) => status?.conditions.find(({ type }) => type === "ResolvedRefs");

export const readyOf = ({ status }: Plan) => status?.conditions.find(({ type }) => type === "Ready");

/** Each write as `op Kind namespace/name`. */
export const outline = (writes: Write[]) =>
  writes.map(({ op, kind, at }) => `${op} ${kind.kind} ${at.namespace ? `${at.namespace}/` : ""}${at.name}`);
