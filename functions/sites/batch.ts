import { type Kind, type Plan, type Result, refusalsIn, type Write } from "../../shared/index.ts";

/** A pass that has sent this many writes leaves the rest to the next. */
export const MAX_WRITES = 500;

/** How a pass's writes to one kind have gone so far. */
export interface Progress {
  /** How many more it may send. Refused ones do not count, or the same few hundred would hold up the rest for good. */
  room: number;
  /** The API server's message, by the object's name. */
  refused: ReadonlyMap<string, string>;
}

export function progressOf(results: Result[], { kind }: Kind<unknown>, most = MAX_WRITES): Progress {
  const sent = results.filter(({ write }) => write.kind.kind === kind);
  const refusals = refusalsIn(sent);
  return {
    room: Math.max(0, most - (sent.length - refusals.length)),
    refused: new Map(refusals.map(({ write, message }) => [write.at.name, message])),
  };
}

export interface Batch extends Pick<Plan, "writes" | "resume"> {
  /** How many writes are still to be tried, in this pass or a later one. */
  open: number;
  /** `name: message` for each write that is needed and was refused. */
  errors: string[];
}

/** This round's share of the writes, one for each object. Each has its own sequence, so that none holds up another. */
export function batchOf(needed: Write[], { room, refused }: Progress): Batch {
  const open = needed.filter(({ at }) => !refused.has(at.name));
  return {
    writes: open.slice(0, room).map((write) => ({ ...write, sequence: write.at.name })),
    resume: room === 0 && open.length > 0,
    open: open.length,
    errors: needed.flatMap(({ at: { name } }) => (refused.has(name) ? [`${name}: ${refused.get(name)}`] : [])),
  };
}
