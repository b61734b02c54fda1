import type { Effect, NetChange } from "./net.ts";
import type { RootPlan } from "./root-run.ts";
import type { Simulated } from "./simulation.ts";

export interface PlanReport extends Simulated {
  summary: Record<Effect | "restart" | "loss" | "roots" | "unchanged" | "failed", number>;
  warnings: string[];
}

export function reportOf(
  { objects, unknown, atRest, ...simulated }: Simulated,
  failures: RootPlan[],
  warnings: string[],
): PlanReport {
  // A root may delegate to another, and a member may name a root that does not exist.
  const roots = [...failures, ...simulated.roots].filter(({ state }) => state !== "gone");
  const count = (test: (each: NetChange) => unknown): number => objects.filter(test).length;
  const summary = {
    delete: count(({ effect }) => effect === "delete"),
    create: count(({ effect }) => effect === "create"),
    change: count(({ effect }) => effect === "change"),
    restart: count(({ restarts }) => restarts),
    loss: count(({ losses }) => losses),
    roots: roots.length,
    unchanged: roots.filter(({ writes, state }) => writes.length === 0 && state !== "failed").length,
    failed: roots.filter(({ state }) => state === "failed").length,
  };
  return { summary, warnings, atRest, unknown, objects, roots };
}
