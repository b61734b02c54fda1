import type { Result, Write } from "../../../shared/api/writes.ts";
import { CustomResourceDefinition, Namespace } from "../../../shared/kube/kinds.ts";
import { includesKind, isTerminating, type Kind, type Obj } from "../../../shared/kube/objects.ts";
import type { Client } from "../../../shared/reconcile/client.ts";
import { showWrite } from "../../../shared/reconcile/describe.ts";
import { sameJson, sortedUnique, timestamp } from "../../../shared/util/values.ts";
import { outcomeOf } from "./outcome.ts";
import { asNew, type Entry, entryText, Overlay, wholeOf, withNextVersion } from "./overlay.ts";
import { viewOf } from "./view.ts";

/** Deleting an object of these kinds deletes all that is in it first. */
export const CONTAINERS: Kind<unknown>[] = [Namespace, CustomResourceDefinition];

/** Takes a plan's writes in the API server's place, and keeps their outcome in an overlay. */
export class Store {
  readonly overlay = new Overlay();
  /** The writes that the API server would not judge: why not, by the object's name. */
  readonly unchecked = new Map<string, string>();
  #skippedMs = 0;

  /** The plan's time, which runs ahead once a wait is skipped. */
  readonly now = (): Date => new Date(Date.now() + this.#skippedMs);

  skipTo(time: Date): void {
    this.#skippedMs = Math.max(this.#skippedMs, time.getTime() - Date.now());
  }

  /** Stores a write of `root`, if its precondition holds. `client` reads the cluster itself, and not a view. */
  async send(write: Write, root: string, client: Client): Promise<{ result: Result; seen?: Obj }> {
    const { kind, at } = write;
    const view = viewOf(client.read, this.overlay);
    const seen = await (write.as ? view.as(write.as) : view).get(wholeOf(kind), at);
    if (!meetsPrecondition(write, seen)) return { result: { write, outcome: "stale" } };
    if (write.op === "delete") {
      const entry = this.delete(kind, seen as Obj, { reason: write.reason });
      entry.by = sortedUnique([...entry.by, root]);
      return { result: { write, outcome: "done", object: entry.after }, seen };
    }

    const last = this.overlay.find(kind, at)?.after;
    const outcome = await outcomeOf(write, seen, client);
    if (this.overlay.find(kind, at)?.after !== last) return { result: { write, outcome: "stale" } };
    if ("refusal" in outcome) return { result: { write, outcome: "refused", code: 422, message: outcome.refusal } };
    const object = seen
      ? asChanged(seen, outcome.object)
      : asNew(outcome.object, this.now(), this.overlay.find(kind, at) && `${this.overlay.gone.size}`);
    if (object !== seen) {
      const entry = this.overlay.put(kind, at, seen, object);
      entry.by = sortedUnique([...entry.by, root]);
      entry.withheld ||= !showWrite(write).body;
      if (outcome.unchecked) this.unchecked.set(entryText(entry), entry.withheld ? "" : outcome.unchecked);
    }
    return { result: { write, outcome: "done", object }, seen };
  }

  /** Deletes an object. One that has finalizers or contents only begins to terminate. */
  delete(kind: Kind<unknown>, seen: Obj, deletion: NonNullable<Entry["deletion"]>): Entry {
    const metadata = { deletionTimestamp: timestamp(this.now()), ...seen.metadata };
    const after = isTerminating(seen) ? seen : withNextVersion({ ...seen, metadata });
    const entry = this.overlay.put(kind, seen.metadata, seen, lingers(kind, seen) ? after : undefined);
    entry.deletion ??= deletion;
    return entry;
  }
}

/** Says whether an object stays for a while once it is deleted. */
export function lingers(kind: Kind<unknown>, { metadata }: Obj): boolean {
  return includesKind(CONTAINERS, kind) || (metadata.finalizers ?? []).length > 0;
}

function meetsPrecondition(write: Write, seen: Obj | undefined): boolean {
  if (write.op === "create" || (write.op === "apply" && !write.uid)) return !seen;
  const { uid, resourceVersion } = seen?.metadata ?? {};
  if (!seen || ("uid" in write && write.uid !== uid)) return false;
  return (write.resourceVersion ?? resourceVersion) === resourceVersion;
}

/** Gives `next` the identity of `seen`, and moves its version and generation on as far as it differs. */
function asChanged(seen: Obj, next: Obj): Obj {
  const { uid, resourceVersion, generation, creationTimestamp, deletionTimestamp } = seen.metadata;
  const metadata = { ...next.metadata, uid, resourceVersion, generation, creationTimestamp, deletionTimestamp };
  if (sameJson(seen, { ...next, metadata })) return seen;
  const isRespecified = !sameJson(seen, { ...next, metadata: seen.metadata, status: seen.status });
  if (isRespecified && generation !== undefined) metadata.generation = generation + 1;
  return withNextVersion({ ...next, metadata });
}
