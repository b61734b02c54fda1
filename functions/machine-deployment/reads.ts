import { conditionOf, type Kind, type Node, type Obj, own, type Reader } from "../../shared/index.ts";
import { DELETE_MARK, Machine, MachineSet, SPARED } from "./api.ts";

/* No selector can ask for what an object owns, so passes list the namespace, and those that run together share a list. */

/** Up to this many objects are read one by one. For more, one list is cheaper. */
const FEW = 12;

export function listSets(read: Reader, namespace: string | undefined): Promise<MachineSet[]> {
  return read.list(MachineSet, { namespace, shared: true }, shrinkSet);
}

export function listMachines(read: Reader, namespace: string | undefined): Promise<Machine[]> {
  return read.list(Machine, { namespace, shared: true }, shrinkMachine);
}

/** Those of the named objects that exist, by name. */
export async function findAll<T extends Obj, R extends Pick<Obj, "metadata">>(
  read: Reader,
  kind: Kind<T>,
  { namespace, names }: { namespace?: string; names: string[] },
  shrink: (object: T) => R,
): Promise<Map<string, R>> {
  const found =
    names.length > FEW
      ? await read.list(kind, { namespace, shared: true }, shrink)
      : (await Promise.all(names.map((name) => read.find(kind, { namespace, name })))).flatMap((object) =>
          object ? [shrink(object)] : [],
        );
  return new Map(found.map((object) => [object.metadata.name, object]));
}

export function shrinkSet({ metadata: { managedFields: _fields, ...metadata }, ...set }: MachineSet): MachineSet {
  return { ...set, metadata };
}

export function shrinkMachine({ apiVersion, kind, metadata, status }: Machine): Machine {
  const { managedFields: _fields, annotations, ...kept } = metadata;
  const marks = { [DELETE_MARK]: own(annotations, DELETE_MARK) ?? "", [SPARED]: own(annotations, SPARED) ?? "" };
  const { nodeRef, errorReason, errorMessage } = status ?? {};
  const name = typeof nodeRef?.name === "string" ? nodeRef.name : undefined;
  return {
    apiVersion,
    kind,
    metadata: { ...kept, annotations: marks },
    status: { nodeRef: { name }, errorReason, errorMessage },
  };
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
