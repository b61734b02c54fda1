import { FUNCTIONS } from "../../cli/registry.ts";
import { isSingleton } from "../../shared/api/crd.ts";
import { SOURCE_POD_PREFIX } from "../../shared/api/install.ts";
import {
  clip,
  differences,
  groupBy,
  isTerminating,
  isTrue,
  type Key,
  type Kind,
  keyOf,
  keyText,
  type Obj,
  ResourceQuota,
  sameJson,
} from "../../shared/index.ts";
import type { TestCluster } from "../support/cluster.ts";
import type { Scenario, Step } from "./scenario.ts";

/** The objects of a scenario, less all that differs from run to run, in a fixed order. */
export type State = Obj[];

const UID = /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;
const TIME = /\d{4}-\d\d-\d\dT[\d:.]+Z/g;
const COUNTERS = ["resourceVersion", "generation", "managedFields", "deployment.kubernetes.io/revision"];

/** The annotation that the harness's webhook adds. */
export const STAMP = "example.com/written-at";

export const idOf = (object: Obj) => keyText(keyOf(object));

export async function objectsOf(cluster: TestCluster, { kinds }: Scenario) {
  const lists = await Promise.all(kinds.map((kind) => cluster.list(kind as Kind)));
  return lists.flat().filter((object) => !isPlumbing(object));
}

/** What Kubernetes or Knative makes, in its own time. */
function isPlumbing({ kind, metadata: { namespace, name } }: Obj) {
  const inEachNamespace = ["ConfigMap kube-root-ca.crt", "ServiceAccount default"].includes(`${kind} ${name}`);
  return inEachNamespace || namespace === "kube-system" || name.startsWith(SOURCE_POD_PREFIX);
}

/** A uid turns into the name of its object, so that a reference to a predecessor still shows. */
export function stateOf(objects: Obj[], { generated = [], traces = [], view = (object) => object }: Scenario): State {
  const names = new Map(objects.map((object) => [object.metadata.uid, idOf(object)]));
  const textOf = (object: Obj) => {
    const status = object.apiVersion === "apps/v1" ? undefined : object.status;
    const kept = Object.entries(object.metadata.annotations ?? {}).filter(
      ([key]) => key !== STAMP && !traces.includes(key),
    );
    const metadata = { ...object.metadata, annotations: Object.fromEntries(kept) };
    const text = JSON.stringify(view({ ...object, metadata, status }), (key, value) => {
      if (key === "observedGeneration") return value === object.metadata.generation ? "current" : "old";
      if (key === "conditions") return value?.filter(({ type }) => !traces.includes(type));
      if (value?.type === "RolledOut") return { ...value, message: value.message.replace(/generation \d+/, "*") };
      return COUNTERS.includes(key) || traces.includes(key) ? undefined : value;
    });
    const named = text.replace(UID, (uid) => `uid of ${names.get(uid) ?? "nothing"}`).replace(TIME, "time");
    return generated.reduce((blurred, pattern) => blurred.replace(pattern, "*"), named);
  };
  const sorted = objects.map((object) => [`${object.kind} ${object.metadata.namespace}`, textOf(object)]).sort();
  return sorted.map(([, text]) => JSON.parse(text));
}

/** Where a state differs from the recorded one. */
export function departures(state: State, recorded: State): string[] {
  const [found, wanted] = [state, recorded].map((objects) => Object.fromEntries(groupBy(objects, idOf)));
  return differences(wanted, found).map(
    ({ path, from, to }) =>
      `${path.replaceAll("~1", "/")} is ${clip(`${JSON.stringify(to)}`, 400)}, not ${clip(`${JSON.stringify(from)}`, 400)}`,
  );
}

const rootKindsOf = (scenario: Scenario) =>
  FUNCTIONS.filter(({ name }) => name === scenario.function).flatMap(({ roots }) => roots.map(({ kind }) => kind));

export const isRoot = (object: Pick<Obj, "kind">, scenario: Scenario) =>
  rootKindsOf(scenario).some(({ kind }) => kind === object.kind);

export function rootsAmong(objects: Obj[], scenario: Scenario): Key[] {
  const fixed = rootKindsOf(scenario).filter(isSingleton);
  return [
    ...objects.filter((object) => isRoot(object, scenario)).map(keyOf),
    ...fixed.map(({ kind }) => ({ kind, name: kind })),
  ];
}

/** What the function, or one of Kubernetes' own controllers, has yet to do to the objects that a scenario has made. */
export function unfinished(made: Obj[], step: Step, scenario: Scenario): string[] {
  const uids = new Set(made.map(({ metadata }) => metadata.uid));
  const lackOf = (object) => {
    const { kind, metadata, spec, status } = object;
    if (isTerminating(object)) return "is terminating";
    if (metadata.ownerReferences?.some(({ uid }) => !uids.has(uid))) return "has lost its owner";
    if (kind === ResourceQuota.kind && !sameJson(spec.hard, status?.hard)) return "is not enforced";
    if (!isRoot(object, scenario) && object.apiVersion !== "apps/v1") return undefined;
    if (status?.observedGeneration !== metadata.generation) return "is not observed";
    const wanted = !step.unready?.includes(kind);
    return isRoot(object, scenario) && isTrue(object, "Ready") !== wanted
      ? `has the conditions ${JSON.stringify(status.conditions)}`
      : undefined;
  };
  const miscounts = scenario.kinds.flatMap(({ kind }) => {
    const [found, wanted] = [made.filter((object) => object.kind === kind).length, step.leaves[kind] ?? 0];
    return found === wanted ? [] : [`${found} of ${kind}, not ${wanted}`];
  });
  return [...miscounts, ...made.filter(lackOf).map((object) => `${idOf(object)} ${lackOf(object)}`)];
}
