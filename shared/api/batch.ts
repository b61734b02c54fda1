import { type Kind, sameKind } from "../kube/objects.ts";
import type { Plan } from "./plan.ts";
import { type Result, refusalsIn, type Write } from "./writes.ts";

/** How many writes a pass sends to one kind before it leaves the rest to the next. */
export const MAX_WRITES = 500;

/** How a pass's writes to one kind have gone so far. */
export interface Progress {
  /** How many more it may send. Refused writes do not count, or the same few hundred would block the rest for good. */
  room: number;
  /** The API server's message for each refused write, by the object's name. */
  refused: ReadonlyMap<string, string>;
}

/** Counts this pass's writes to one kind, for `batchOf`. `most` is how many one pass may send. */
export function progressOf(results: Result[], kind: Kind<unknown>, most = MAX_WRITES): Progress {
  const sent = results.filter(({ write }) => sameKind(write.kind, kind));
  const refusals = refusalsIn(sent);
  return {
    room: Math.max(0, most - (sent.length - refusals.length)),
    refused: new Map(refusals.map(({ write, message }) => [write.at.name, message])),
  };
}

/** One round's share of many writes, and what is left of them. */
export interface Batch extends Pick<Plan, "writes" | "resume"> {
  /** How many writes are still to be tried, in this pass or a later one. */
  open: number;
  /** Has `name: message` for each write that is needed and was refused. */
  errors: string[];
}

/** Takes this round's share of many writes, one to each object. They run side by side, so none holds up another. */
export function batchOf(needed: Write[], { room, refused }: Progress): Batch {
  const open = needed.filter(({ at }) => !refused.has(at.name));
  return {
    writes: open.slice(0, room).map((write) => ({ ...write, sequence: write.at.name })),
    resume: room === 0 && open.length > 0,
    open: open.length,
    errors: needed.flatMap(({ at: { name } }) => (refused.has(name) ? [`${name}: ${refused.get(name)}`] : [])),
  };
}
