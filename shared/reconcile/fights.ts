import type { Fight, Result, Write } from "../api/writes.ts";
import { type FieldPath, fieldText } from "../kube/compare.ts";
import { hasCode } from "../kube/errors.ts";
import { ownersOf } from "../kube/managers.ts";
import { isTerminating, keyFor, keyText, kindId, type Obj } from "../kube/objects.ts";
import type { Reader } from "../kube/reader.ts";
import { clip } from "../util/text.ts";
import { sha256, sortedUnique, timestamp } from "../util/values.ts";
import { disputedField } from "./answers.ts";
import { fightMessage, storedFights } from "./contested.ts";
import { targetOf } from "./root-checks.ts";

/** The same write is sent this many times in a row. To want it once more is a fight. */
const MAX_REPEATS = 4;
const MAX_STREAKS = 20_000;
const WEBHOOK = "a mutating webhook or the API server";

/** The run of one write by one root to one object. */
interface Streak {
  write: string;
  count: number;
  firstAt: number;
  lastAt: number;
  /** The object's version in the last answer. */
  version?: string;
}

/** The streaks that a process has seen, by a hash of the root and the object. Losing them only delays a verdict. */
export type Streaks = Map<string, Streak>;

export interface FightIo {
  send(write: Write): Promise<Result>;
  now(): Date;
  read: Reader;
  streaks: Streaks;
  /** The field manager of the function's own writes. */
  manager: string;
  retryMs: number;
}

/**
 * Sends the writes of one pass, and holds back those that have not worked or have not lasted. Such a write is tried
 * once in each `retryMs`. The fight is kept in the root's status, since the function may sleep until the next try.
 */
export class Fights {
  readonly #io: FightIo;
  /** The known fights, by the id of their write. */
  #fights: Map<string, Fight> | undefined;

  constructor(io: FightIo) {
    this.#io = io;
  }

  async send(root: Obj, write: Write): Promise<Result> {
    if (write.op === "status") return this.#io.send(write);
    this.#fights ??= new Map(storedFights(root).map((fight) => [fight.write, fight]));
    const id = idOf(root, write);
    const known = this.#fights.get(id) ?? (write.op === "create" ? this.#fights.get(seriesOf(root, write)) : undefined);
    const fight = known ?? (await this.#noticeRepeat(root, write, id));
    if (fight && Date.parse(fight.retryAt) > this.#io.now().getTime()) {
      const held = { ...fight, reportUntil: fight.retryAt };
      this.#fights.set(fight.write, held);
      return { write, outcome: "refused", code: 409, message: fightMessage(held), fight: held };
    }

    const result = await this.#io.send(write);
    if (result.outcome !== "done") return result;
    const judged = this.#judge(root, result, id);
    if (!judged && fight && fight.write !== id) return { ...result, fight: this.#end(fight) };
    const found = judged ?? (fight && this.#onTrial(fight));
    if (found) this.#fights.set(found.write, found);
    return found ? { ...result, fight: found } : result;
  }

  /** Gives the fight that an answer shows, if the write has not worked. Otherwise it counts the write. */
  #judge(root: Obj, { write, object, lacks }: Extract<Result, { outcome: "done" }>, id: string): Fight | undefined {
    if (lacks) return this.#fight(write, write.op === "create" ? seriesOf(root, write) : id, lacks, WEBHOOK);
    const version = object?.metadata.resourceVersion;
    const isUnchanged = write.op !== "create" && write.op !== "delete" && version === write.resourceVersion;
    if (!isUnchanged) return void this.#count(root, write, id, version);
    if (write.op !== "patch" || write.fence || !object || isTerminating(object)) return undefined;
    const field = disputedField(write, object);
    return field && this.#fight(write, id, field, WEBHOOK);
  }

  #count(root: Obj, write: Write, id: string, version: string | undefined): void {
    const { streaks } = this.#io;
    const lastAt = this.#io.now().getTime();
    const { count = 0, firstAt = lastAt } = this.#streakOf(root, write, id) ?? {};
    const key = streakKey(root, write);
    streaks.delete(key);
    streaks.set(key, { write: id, count: count + 1, firstAt, lastAt, version });
    const [oldest] = streaks.keys();
    if (oldest && streaks.size > MAX_STREAKS) streaks.delete(oldest);
  }

  #streakOf(root: Obj, write: Write, id: string): Streak | undefined {
    const streak = this.#io.streaks.get(streakKey(root, write));
    return streak?.write === id && this.#io.now().getTime() - streak.lastAt < this.#io.retryMs ? streak : undefined;
  }

  /** Gives a new fight if this write has been sent too often. It reads the object, to name the field and the manager. */
  async #noticeRepeat(root: Obj, write: Write, id: string): Promise<Fight | undefined> {
    const streak = this.#streakOf(root, write, id);
    if (!streak || streak.count < MAX_REPEATS) return undefined;
    const read = write.as ? this.#io.read.as(write.as) : this.#io.read;
    const live = await read
      .get({ ...(write.kind as Write["kind"] & { type?: Obj }), metadataOnly: false }, write.at)
      .catch((error) => {
        if (!hasCode(error, 403)) throw error;
      });
    const field = live ? disputedField(write, live) : undefined;
    return this.#fight(write, id, field, (live && this.#rivalOver(live, field, streak)) || "another writer");
  }

  #rivalOver(live: Obj, field: FieldPath | undefined, { version, firstAt }: Streak): string {
    if (live.metadata.resourceVersion === version) return WEBHOOK;
    // Nobody owns a field that was removed, so then any manager that has written since the fight began is named.
    const recent = live.metadata.managedFields?.filter(
      ({ time = "", subresource }) => subresource !== "status" && Date.parse(time) > firstAt - 1000,
    );
    const names = [field ? ownersOf(live, field) : [], recent ?? []].map((entries) =>
      sortedUnique(entries.flatMap(({ manager }) => (manager && manager !== this.#io.manager ? manager : []))),
    );
    return names.find(({ length }) => length > 0)?.join(" or ") ?? "";
  }

  #fight(write: Write, id: string, field: FieldPath | undefined, by: string): Fight {
    const retryAt = this.#after(this.#io.retryMs);
    const object = keyText(keyFor(write.kind, write.at));
    return {
      object,
      field: field && clip(fieldText(field), 256),
      by: clip(by, 256),
      write: id,
      retryAt,
      reportUntil: retryAt,
    };
  }

  /** A try that worked ends the report, unless the write is soon wanted again. */
  #onTrial(fight: Fight): Fight {
    const { retryMs } = this.#io;
    return { ...fight, retryAt: this.#after(retryMs), reportUntil: this.#after(retryMs / 6) };
  }

  /** A create that comes back unchanged frees the creates after it. The result tells the status that the fight is over. */
  #end(fight: Fight): Fight {
    this.#fights?.delete(fight.write);
    const now = timestamp(this.#io.now());
    return { ...fight, retryAt: now, reportUntil: now };
  }

  #after(ms: number): string {
    return timestamp(new Date(this.#io.now().getTime() + ms + 999));
  }
}

/**
 * If a root's last create of a kind in its namespace came back changed, gives the time of the next try, which may have passed. It is
 * for a plan that stores something before each create.
 */
export function nextCreateAt(root: Obj, kind: Write["kind"], results: Result[]): Date | undefined {
  const series = seriesOf(root, { kind, at: root.metadata });
  const last = results.findLast((result) => result.outcome !== "stale" && result.fight?.write === series);
  if (last?.outcome === "done" && !last.lacks) return undefined;
  const fights = last && last.outcome !== "stale" ? [last.fight] : storedFights(root);
  const times = fights.flatMap((fight) => (fight?.write === series ? Date.parse(fight.retryAt) : []));
  return times.length > 0 ? new Date(Math.max(...times)) : undefined;
}

/** A new spec starts afresh, so its generation is part of a write's id. */
function idOf(root: Obj, write: Write): string {
  return digest(
    root.metadata.generation,
    write.op,
    targetOf(write),
    write.op !== "delete" && (write.intent ?? write.body),
  );
}

/** Identifies all creates of one kind in one namespace. If one comes back changed, so will the next. */
function seriesOf(root: Obj, { kind, at }: Pick<Write, "kind" | "at">): string {
  return digest(root.metadata.generation, kindId(kind), at.namespace);
}

function streakKey({ kind, metadata }: Obj, write: Write): string {
  return digest(metadata.uid ?? kind, targetOf(write));
}

function digest(...parts: unknown[]): string {
  return sha256(JSON.stringify(parts)).slice(0, 16);
}
