import {
  conditionOf,
  getAll,
  getOwn,
  type Kind,
  type Lookup,
  type Node,
  nameOf,
  type Obj,
  type Reader,
  withoutFields,
} from "../../shared/index.ts";
import { CHILD_NAME, DELETE_MARK, Machine, MachineSet, SPARED } from "./api.ts";

/* No selector can ask for what an object owns, so passes list the namespace, and those that run together share a list. */

export function listSets(read: Reader, namespace: string | undefined): Promise<MachineSet[]> {
  return read.list(MachineSet, { namespace, shared: true }, withoutFields);
}

export function listMachines(read: Reader, namespace: string | undefined): Promise<Machine[]> {
  return read.list(Machine, { namespace, shared: true }, shrinkMachine);
}

/** At least those of the named objects that exist, by name. */
export async function findByName<T extends Obj, R extends Pick<Obj, "metadata">>(
  read: Reader,
  kind: Kind<T>,
  lookup: Lookup,
  shrink: (object: T) => R,
): Promise<Map<string, R>> {
  const found = await getAll(read, kind, { ...lookup, shared: true }, shrink);
  return new Map(found.map((object) => [nameOf(object), object]));
}

export function shrinkMachine({ apiVersion, kind, metadata, status }: Machine): Machine {
  const { annotations } = metadata;
  const marks = Object.fromEntries(
    [DELETE_MARK, SPARED, CHILD_NAME].map((key) => [key, getOwn(annotations, key) ?? ""]),
  );
  const { nodeRef, errorReason, errorMessage } = status ?? {};
  const name = typeof nodeRef?.name === "string" ? nodeRef.name : undefined;
  return withoutFields({
    apiVersion,
    kind,
    metadata: { ...metadata, annotations: marks },
    status: { nodeRef: { name }, errorReason, errorMessage },
  });
}

export interface NodeState extends Pick<Obj, "metadata"> {
  /** Absent unless it is Ready. */
  readySince?: string;
}

export function shrinkNode(node: Node): NodeState {
  const { name, creationTimestamp } = node.metadata;
  const { status, lastTransitionTime } = conditionOf(node, "Ready") ?? {};
  return { metadata: { name }, readySince: status === "True" ? (lastTransitionTime ?? creationTimestamp) : undefined };
}
