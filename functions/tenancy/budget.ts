import { type ObserveContext, util } from "lull";
import { ReleaseError } from "./failure.ts";
import { hasTime } from "./helm/turns.ts";

/** The renders of one tenancy's releases may take this much memory together. */
export const MAX_TENANCY_MIB = 24;
/** A pass starts on no further tenancy once its renders have taken this much, since it keeps all that it writes. */
const MAX_PASS_MIB = 16;
const BYTES_PER_OBJECT = 32;

/** Estimates the memory that JSON takes once it is parsed. An empty object takes far more than its two characters. */
export function memoryOf(json: Uint8Array): number {
  return json.length + util.countValues(json).containers * BYTES_PER_OBJECT;
}

/** Says whether a pass has the time and the memory to start on a further tenancy. */
export function mayGoOn(ctx: ObserveContext): boolean {
  return hasTime(ctx.deadline) && !Budget.of(ctx).isSpent;
}

/** One release's part of a pass's budget. */
export interface Allowance {
  /** The bytes that the tenancy's other releases leave. */
  room(): number;
  /** Counts a render, in place of the release's last one. It throws if there is no room for it. */
  take(bytes: number, isNew?: boolean): void;
  /** Says whether the pass has rendered so much that further charts must wait for the next. */
  isSpent(): boolean;
}

/** Counts the memory of the renders that one pass has read or made. */
export class Budget {
  /** The bytes by namespace and release. */
  readonly #taken = new Map<string, Map<string, number>>();

  /** The bytes of the renders that are new in this pass. */
  #rendered = 0;

  constructor(private readonly keep?: ObserveContext["keep"]) {}

  static of({ once, keep }: ObserveContext): Budget {
    return once("budget", () => new Budget(keep));
  }

  get isSpent(): boolean {
    return util.sumOf([...this.#taken.values()], totalOf) > MAX_PASS_MIB * 2 ** 20;
  }

  allowanceOf(namespace: string, recordName: string): Allowance {
    const taken = this.#taken.get(namespace) ?? new Map<string, number>();
    this.#taken.set(namespace, taken);
    const room = (): number => MAX_TENANCY_MIB * 2 ** 20 - totalOf(taken) + (taken.get(recordName) ?? 0);
    return {
      room,
      isSpent: () => this.#rendered > MAX_PASS_MIB * 2 ** 20,
      take: (bytes, isNew) => {
        if (bytes > room())
          throw new ReleaseError("RenderFailed", `the renders in ${namespace} would take over ${MAX_TENANCY_MIB} MiB`);
        this.keep?.(bytes);
        taken.set(recordName, bytes);
        if (isNew) this.#rendered += bytes;
      },
    };
  }
}

function totalOf(taken: Map<string, number>): number {
  return util.sumOf([...taken.values()], (bytes) => bytes);
}
