import type { Reader } from "lull";
import { withoutFields } from "lull/kinds";
import { CHILD_NAME, DELETE_ANNOTATION, FUNCTION_NAME, Machine, MachineSet, SPARED } from "./api.ts";

/*
 * No selector can ask for an object's children, so a pass lists its whole namespace. Passes and watches that run
 * together share each list, and so every read of a kind must shrink its objects in the same way.
 */

export function listSets(read: Reader, namespace: string | undefined): Promise<MachineSet[]> {
  return read.list(MachineSet, { namespace, shared: FUNCTION_NAME }, withoutFields);
}

export function listMachines(read: Reader, namespace: string | undefined): Promise<Machine[]> {
  return read.list(Machine, { namespace, shared: FUNCTION_NAME }, shrinkMachine);
}

/** Keeps only what a plan looks at, since a namespace may hold thousands of Machines. */
export function shrinkMachine({ apiVersion, kind, metadata, status }: Machine): Machine {
  const kept = [DELETE_ANNOTATION, SPARED, CHILD_NAME].map((key) => [key, metadata.annotations?.[key] ?? ""]);
  const { nodeRef, errorReason, errorMessage, versions } = status ?? {};
  const name = typeof nodeRef?.name === "string" ? nodeRef.name : undefined;
  return withoutFields({
    apiVersion,
    kind,
    metadata: { ...metadata, annotations: Object.fromEntries(kept) },
    status: { nodeRef: { name }, errorReason, errorMessage, versions: versions ? {} : undefined },
  });
}
