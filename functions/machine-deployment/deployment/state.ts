import { util } from "lull";
import { byAge, controllerOf, isOwnedBy, isTerminating, matches, sameKind } from "lull/kinds";
import { type Machine, MachineSet, setPrefixOf } from "../api.ts";
import { isNamedByUpstream } from "../machines/names.ts";
import { countOf, type SetState, setStateOf } from "../machines/state.ts";
import type { ObservedDeployment } from "../observe.ts";
import { validateSet } from "../validate.ts";
import { type Strategy, strategyOf } from "./strategy.ts";
import { normalForm, upstreamForm } from "./template.ts";

/** What a MachineDeployment observed, with its own sets and Machines counted. */
export interface DeploymentState extends ObservedDeployment {
  strategy: Strategy;
  /** Its sets that are valid and not terminating, oldest first. */
  states: SetState[];
  /** The set that has its template. */
  current?: SetState;
  /** Its invalid sets. The runtime does not validate a set that is reconciled through its owner. */
  invalid: { set: MachineSet; errors: string[] }[];
  /** The Machines of its sets that are terminating, gone or invalid. They only count against the ceiling. */
  strays: Machine[];
  /** How many Machines are outside the current set, terminating ones included. */
  oldCount: number;
}

export function deploymentStateOf(observed: ObservedDeployment, now: Date): DeploymentState {
  const { root, sets, malformed } = observed;
  const checked = sets
    .filter((set) => isOwnedBy(set, root) && !isTerminating(set))
    .sort(byAge)
    .map((set) => ({ set, errors: malformed.get(set.metadata.name) ?? validateSet(set) }));
  const invalid = checked.filter(({ errors }) => errors.length > 0);
  const states = checked.filter(({ errors }) => errors.length === 0).map(({ set }) => setStateOf(set, observed, now));
  const current = currentOf(observed, states);
  const strays = straysOf(observed, states);
  const oldCount = strays.length + util.sumOf(states, (state) => (state === current ? 0 : countOf(state)));
  return { ...observed, strategy: strategyOf(root), states, current, invalid, strays, oldCount };
}

/** Finds the largest set that has the root's template. One that Kubermatic made is compared as Kubermatic does. */
function currentOf({ root }: ObservedDeployment, states: SetState[]): SetState | undefined {
  const largest = (among: SetState[], formOf: typeof normalForm): SetState | undefined => {
    const wanted = formOf(root.spec.template);
    return among.filter(({ set }) => formOf(set.spec.template) === wanted).sort((a, b) => b.size - a.size)[0];
  };
  const inherited = states.filter(({ set }) => isNamedByUpstream(set));
  return largest(states, normalForm) ?? largest(inherited, upstreamForm);
}

function straysOf({ root, sets, machines }: ObservedDeployment, states: SetState[]): Machine[] {
  const setsByUid = new Map(sets.map((set) => [set.metadata.uid, set]));
  return machines.filter((machine) => {
    const owner = controllerOf(machine);
    if (!owner || !sameKind(owner, MachineSet)) return false;
    const set = setsByUid.get(owner.uid);
    if (set) return isOwnedBy(set, root) && !states.some((state) => state.set === set);
    // A set has no finalizer, so it can be gone long before its Machines are drained.
    return owner.name.startsWith(setPrefixOf(root)) && matches(root.spec.selector, machine.metadata.labels);
  });
}
