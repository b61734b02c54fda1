import { isSingleton } from "../../shared/api/crd.ts";
import { SOURCE_POD_PREFIX } from "../../shared/api/install.ts";
import { asRoot, hasLabelsOf } from "../../shared/api/labelled.ts";
import { type Condition, isTrue } from "../../shared/kube/conditions.ts";
import { type Deployment, ResourceQuota } from "../../shared/kube/kinds.ts";
import { isTerminating, type Key, type Kind, keyFor, keyOf, keyText, type Obj } from "../../shared/kube/objects.ts";
import { differences } from "../../shared/util/json.ts";
import { clip } from "../../shared/util/text.ts";
import { groupBy, sameJson } from "../../shared/util/values.ts";
import type { TestCluster } from "../cluster.ts";
import type { FullScenario, FullStep } from "./scenario.ts";

/** The objects of a scenario, less all that differs from run to run, in a fixed order. */
export type State = Obj[];

const UID = /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;
const TIME = /\d{4}-\d\d-\d\dT[\d:.]+Z/g;
const COUNTERS = ["resourceVersion", "generation", "managedFields", "deployment.kubernetes.io/revision"];

/** The annotation that the harness's webhook adds. */
export const STAMP = "example.com/written-at";

export const idOf = (object: Obj): string => keyText(keyOf(object));

export async function objectsOf(cluster: TestCluster, { kinds }: FullScenario): Promise<Obj[]> {
  const lists = await Promise.all(kinds.map((kind) => cluster.list(kind as Kind)));
  return lists.flat().filter((object) => !isPlumbing(object));
}

/** What Kubernetes or Knative makes, in its own time. */
function isPlumbing({ kind, metadata: { namespace, name } }: Obj): boolean {
  const inEachNamespace = ["ConfigMap kube-root-ca.crt", "ServiceAccount default"].includes(`${kind} ${name}`);
  return inEachNamespace || namespace === "kube-system" || name.startsWith(SOURCE_POD_PREFIX);
}

/** A uid turns into the name of its object, so that a reference to a predecessor still shows. */
export function stateOf(
  objects: Obj[],
  { generated = [], traces = [], view = (object) => object }: FullScenario,
): State {
  const names = new Map(objects.map((object) => [object.metadata.uid, idOf(object)]));
  const textOf = (object: Obj): string => {
    const status = object.apiVersion === "apps/v1" ? undefined : object.status;
    const kept = Object.entries(object.metadata.annotations ?? {}).filter(
      ([key]) => key !== STAMP && !traces.includes(key),
    );
    const metadata = { ...object.metadata, annotations: Object.fromEntries(kept) };
    const text = JSON.stringify(view({ ...object, metadata, status }), (key, value) => {
      if (key === "observedGeneration") return value === object.metadata.generation ? "current" : "old";
      if (key === "conditions") return value?.filter(({ type }: Condition) => !traces.includes(type));
      if (value?.type === "RolledOut") return { ...value, message: value.message.replace(/generation \d+/, "*") };
      return COUNTERS.includes(key) || traces.includes(key) ? undefined : value;
    });
    const named = text.replace(UID, (uid) => `uid of ${names.get(uid) ?? "nothing"}`).replace(TIME, "time");
    return generated.reduce((blurred, pattern) => blurred.replace(pattern, "*"), named);
  };
  const sorted = objects.map((object) => [`${object.kind} ${object.metadata.namespace}`, textOf(object)]).sort();
  return sorted.map(([, text = ""]) => JSON.parse(text));
}

/** Where a state differs from the recorded one. */
export function departures(state: State, recorded: State): string[] {
  const [found, wanted] = [state, recorded].map((objects) => Object.fromEntries(groupBy(objects, idOf)));
  return differences(wanted, found).map(
    ({ path, from, to }) =>
      `${path.replaceAll("~1", "/")} is ${clip(`${JSON.stringify(to)}`, 400)}, not ${clip(`${JSON.stringify(from)}`, 400)}`,
  );
}

const rootKindsOf = ({ fn }: FullScenario): Kind[] => fn.roots.map(({ kind }) => kind);

export const isRootKind = ({ kind }: Pick<Obj, "kind">, scenario: FullScenario): boolean =>
  rootKindsOf(scenario).some((each) => each.kind === kind);

const rootKindOf = (object: Obj, scenario: FullScenario): Kind | undefined =>
  rootKindsOf(scenario).find((kind) => kind.kind === object.kind && hasLabelsOf(kind, object));

export const isRoot = (object: Obj, scenario: FullScenario): boolean => rootKindOf(object, scenario) !== undefined;

/** Whether some step makes this object a labelled root. Its kind alone does not tell it from a child. */
export function isLabelledRoot(
  { kind, namespace, name = "" }: Omit<Partial<Key>, "kind"> & Pick<Key, "kind">,
  scenario: FullScenario,
): boolean {
  const applied = scenario.steps.flatMap(({ apply = [] }) => apply as Obj[]);
  return applied.some(
    (each) => idOf(each) === keyText({ kind, namespace, name }) && rootKindOf(each, scenario)?.selector,
  );
}

export function rootsAmong(objects: Obj[], scenario: FullScenario): Key[] {
  const fixed = rootKindsOf(scenario).filter(isSingleton);
  return [
    ...objects.filter((object) => isRoot(object, scenario)).map(keyOf),
    ...fixed.map((kind) => keyFor(kind, { name: kind.kind })),
  ];
}

/** What the function, or one of Kubernetes' own controllers, has yet to do to the objects that a scenario has made. */
export function unfinished(made: Obj[], step: FullStep, scenario: FullScenario): string[] {
  const uids = new Set(made.map(({ metadata }) => metadata.uid));
  const lackOf = (stored: Obj): string | undefined => {
    const rootKind = rootKindOf(stored, scenario);
    const object = rootKind ? asRoot(rootKind, stored) : stored;
    const { kind, metadata, spec, status } = object as ResourceQuota & Pick<Deployment, "status">;
    if (isTerminating(object)) return "is terminating";
    if (metadata.ownerReferences?.some(({ uid }) => !uids.has(uid))) return "has lost its owner";
    if (kind === ResourceQuota.kind && !sameJson(spec?.hard, status?.hard)) return "is not enforced";
    if (!rootKind && object.apiVersion !== "apps/v1") return undefined;
    if (!status || status.observedGeneration !== metadata.generation) return "is not observed";
    const wanted = !step.unready?.includes(kind);
    return rootKind && isTrue(object, "Ready") !== wanted
      ? `has the conditions ${JSON.stringify(status.conditions)}`
      : undefined;
  };
  const miscounts = scenario.kinds.flatMap(({ kind }) => {
    const [found, wanted] = [made.filter((object) => object.kind === kind).length, step.leaves[kind] ?? 0];
    return found === wanted ? [] : [`${found} of ${kind}, not ${wanted}`];
  });
  return [...miscounts, ...made.filter(lackOf).map((object) => `${idOf(object)} ${lackOf(object)}`)];
}
