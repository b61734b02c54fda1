import { isApi, isFixed, schemaFaults } from "../api.ts";
import type { Pass, Plan, Root } from "../define.ts";
import { isTerminating, type Key, type Obj } from "../kube/objects.ts";
import type { Reader } from "../kube/reader.ts";
import { condition, finishStatus, invalidSpec, isPaused, PAUSED_MARK, withCondition } from "../model/conditions.ts";
import { isRecord } from "../model/values.ts";
import type { Write } from "../model/writes.ts";
import { isCrdLeaving, releaseWrite } from "./finalizer.ts";

/** Which of a root's states decides what a round does. */
export type Stage =
  | { is: "delegated"; to: Key }
  | { is: "paused" }
  | { is: "invalid"; faults: string[] }
  | { is: "terminating" }
  | { is: "live" };

/** A plan with its status finished. */
export interface Decision extends Omit<Plan, "status"> {
  status?: object;
  /** Removes the finalizers, once the writes are done. */
  release?: Write;
}

export function fixedRoot({ kind: { apiVersion, kind } }: Root): Obj {
  return { apiVersion, kind, metadata: { name: kind } };
}

export async function findRoot(def: Root, key: Key, read: Reader): Promise<Obj | undefined> {
  return isFixed(def.kind) ? fixedRoot(def) : read.find(def.kind, key);
}

export async function stageOf(def: Root, root: Obj): Promise<Stage> {
  const to = def.delegate?.(root);
  if (to) return { is: "delegated", to };
  if (isPaused(root)) return { is: "paused" };
  if (isTerminating(root)) return { is: "terminating" };
  const faults = isApi(def.kind) ? await schemaFaults(def.kind, root) : [];
  return faults.length > 0 ? { is: "invalid", faults } : { is: "live" };
}

/** Whether the function's own code looks at the root, so that its interest counts. */
export function isActive({ is }: Stage): boolean {
  return is === "live" || is === "terminating";
}

/** Observes and plans one round. It writes nothing, so a pass and a dry run share it. */
export async function decide(def: Root, root: Obj, stage: Stage, read: Reader, pass: Pass<unknown>): Promise<Decision> {
  const finish = ({ status, ...plan }: Plan, now: Date): Decision => ({
    ...plan,
    status: status && !isFixed(def.kind) ? finishStatus(root, status, now, def.conditions) : undefined,
  });
  const observe = async (): Promise<Date> => {
    pass.last = await def.observe(root, read, pass);
    return new Date();
  };

  switch (stage.is) {
    case "delegated":
      return { writes: [] };
    case "paused": {
      const paused = condition("Paused", true, "Paused", `Remove ${PAUSED_MARK} to resume`);
      return { writes: [], status: withCondition(root, paused, new Date()) };
    }
    case "invalid": {
      const status = { ...(isRecord(root.status) && root.status), observedGeneration: root.metadata.generation };
      return finish({ writes: [], status: { ...status, conditions: [invalidSpec(stage.faults)] } }, new Date());
    }
    case "terminating": {
      const release = releaseWrite(def, root);
      if (!release || !def.finalize) return { writes: [], release };
      if (await isCrdLeaving(read, def.kind)) return { writes: [], release };
      const now = await observe();
      const { release: done, ...plan } = def.finalize(pass.last, now);
      return { ...finish(plan, now), release: done ? release : undefined };
    }
    case "live": {
      const now = await observe();
      return finish(def.plan(pass.last, now), now);
    }
  }
}
