import { FUNCTION_NAME, Machine } from "../../../functions/machine-deployment/api.ts";
import { Deployment, Job, Namespace, Node, ResourceQuota, ServiceAccount } from "../../../shared/kube/kinds.ts";
import { isTerminating, type Kind, type Obj, sameKind } from "../../../shared/kube/objects.ts";
import { sameJson, timestamp } from "../../../shared/util/values.ts";
import { asNew, type Entry, withNextVersion } from "./overlay.ts";
import type { Store } from "./store.ts";

/** What a plan takes another controller to do with an object that the plan has made or changed. */
interface Assumption<T extends Obj = Obj> {
  kind: Kind<T>;
  /** The sentence that tells the user. What Kubernetes does without fail has none. */
  says?: string;
  /** Gives the object's next status, or undefined if the controller has nothing to do. */
  status(object: T, now: string): object | undefined;
  /** Gives an object that the controller makes along with that status. */
  makes?(object: T, now: string): Pick<Entry, "kind" | "onlyFor"> & Pick<Obj, "metadata" | "status">;
}

const assumption = <T extends Obj>(each: Assumption<T>): Assumption => each as Assumption<T> & Assumption;

const holds = (type: string, now: string): object[] => [{ type, status: "True", lastTransitionTime: now }];

const nodeNameOf = ({ metadata }: Machine): string => `node-of-${metadata.name}.${metadata.namespace}`;

const ASSUMPTIONS = [
  assumption({
    kind: Machine,
    says: "It assumes that each new Machine boots. What its Node's labels then bring about is not shown.",
    status: (machine) =>
      machine.status?.nodeRef ? undefined : { nodeRef: { kind: Node.kind, name: nodeNameOf(machine) } },
    makes: (machine, now) => ({
      kind: Node,
      onlyFor: FUNCTION_NAME,
      metadata: { name: nodeNameOf(machine) },
      status: { conditions: holds("Ready", now) },
    }),
  }),
  assumption({
    kind: Deployment,
    says: "It assumes that each new or changed Deployment rolls out. What follows from its Pods is not shown.",
    status({ metadata: { generation }, spec, status }, now) {
      if (spec?.paused || status?.observedGeneration === generation) return undefined;
      const counts = ["replicas", "updatedReplicas", "readyReplicas", "availableReplicas"];
      const pods = Object.fromEntries(counts.map((count) => [count, spec?.replicas ?? 1]));
      return { observedGeneration: generation, ...pods, conditions: holds("Available", now) };
    },
  }),
  assumption({
    kind: Job,
    says: "It assumes that each new Job succeeds.",
    status: ({ status }, now) =>
      status?.startTime ? undefined : { startTime: now, succeeded: 1, conditions: holds("Complete", now) },
  }),
  assumption({
    kind: ResourceQuota,
    status({ spec: { hard = {} } = {}, status }) {
      const used = Object.fromEntries(Object.keys(hard).map((key) => [key, status?.used?.[key] ?? "0"]));
      return sameJson(hard, status?.hard ?? {}) ? undefined : { hard, used };
    },
  }),
  assumption({
    kind: Namespace,
    status: ({ status }) => (status?.phase ? undefined : { phase: "Active" }),
    makes: ({ metadata }) => ({ kind: ServiceAccount, metadata: { namespace: metadata.name, name: "default" } }),
  }),
];

/** Lets the other controllers act on the changed objects, and gives the sentences that say what was assumed. */
export function assume(changed: Entry[], { overlay, now }: Store): string[] {
  return changed.flatMap(({ kind, at, before, after }) => {
    const rule = ASSUMPTIONS.find((each) => sameKind(each.kind, kind));
    // A mark on a Machine that has not booted so far is no reason to think that it will.
    const isMarkedOnly = before !== after && before && before.metadata.generation === after?.metadata.generation;
    const status = after && !isTerminating(after) && !isMarkedOnly && rule?.status(after, timestamp(now()));
    if (!rule || !status) return [];
    overlay.put(kind, at, after, withNextVersion({ ...after, status }));
    const made = rule.makes?.(after, timestamp(now()));
    if (made && !overlay.find(made.kind, made.metadata)) {
      const { kind, onlyFor, ...content } = made;
      const object = asNew({ apiVersion: kind.apiVersion, kind: kind.kind, ...content }, now());
      Object.assign(overlay.put(kind, object.metadata, object, object), { onlyFor, isAssumed: true });
    }
    return rule.says ?? [];
  });
}
