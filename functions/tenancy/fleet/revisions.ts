import { staged } from "lull";
import type { Allowance } from "../budget.ts";
import { asFailure, ReleaseError } from "../failure.ts";
import type { Renderer } from "../helm/renderer.ts";
import { checkChart } from "../release/chart-check.ts";
import { isAhead, type ObservedRelease } from "../release/observe.ts";
import { nextRevision, oversizeOf, packRender, type ReleaseRecord, unpackRender } from "../release/record.ts";
import { isStaged, turnFor, whyHeld } from "./gates.ts";

/** Gives a gated release's next revision, if it may have one: an upgrade, or a rollback. */
export async function passGates(
  release: ObservedRelease,
  tenancy: ObservedRelease[],
  renderer: Renderer,
  allowance: Allowance,
): Promise<Partial<ObservedRelease>> {
  const { id, stored, chart } = release;
  const turn = turnFor(release);
  // A new revision may be the cure for objects that could not be read.
  const passed = { guard: turn && staged.turnGuard(id.namespace, turn), unreadable: undefined };
  try {
    if (turn?.phase === "RolledBack" && release.namespaceState === "active" && !isAhead(release)) {
      const next = rolledBack(release, turn.ticket, allowance);
      if (next) return { chart: { is: "rendered", next }, ...passed };
    }
    if (chart?.is !== "held" || whyHeld(release, tenancy)) return {};
    const checked = await checkChart({ ...release, ...passed }, renderer, allowance);
    if (checked?.is !== "needsCrds" && checked?.is !== "rendered") return { chart: checked };
    if (!turn || !stored || checked.is === "needsCrds") return { chart: checked, ...passed };
    const next = withLastReady(
      { ...checked.next, turn: { ticket: turn.ticket, is: "upgraded" } },
      stored.record,
      release,
    );
    return { chart: { ...checked, next }, ...passed };
  } catch (error) {
    return { chart: { is: "failed", failure: asFailure(error) } };
  }
}

/** Tells a dry run what a rendered release would wait for, or why it could not be stored. */
export function foreseeGates(release: ObservedRelease, tenancy: ObservedRelease[]): Partial<ObservedRelease> {
  const { chart, stored } = release;
  if (chart?.is !== "rendered") return {};
  try {
    if (stored && isStaged(release)) withLastReady(chart.next, stored.record, release);
    return { heldBecause: whyHeld(release, tenancy) };
  } catch (error) {
    return { chart: { is: "failed", failure: asFailure(error) } };
  }
}

/** Keeps the render to go back to. It does so under Halt too, if there is room, since `onFailure` may change. */
export function withLastReady(next: ReleaseRecord, old: ReleaseRecord, { root }: ObservedRelease): ReleaseRecord {
  const hasProved = old.turn?.is !== "upgraded" && old.operation === undefined;
  // A copy of Helm's revision has the entry's digest, even if the entry asks for something else.
  const digest = old.fromHelm?.differs ? "" : old.digest;
  const lastReady = hasProved ? { digest, packed: packRender(old).toString("base64") } : old.lastReady;
  const oversize = oversizeOf({ ...next, lastReady });
  if (!oversize) return { ...next, lastReady };
  if (root.spec?.rollout?.onFailure !== "Rollback") return next;
  throw new ReleaseError("RenderFailed", `with the render that Rollback needs, ${oversize}: set onFailure to Halt`);
}

/** Makes a new revision of the last ready render. It has no operation, so no hook runs. */
function rolledBack(
  { root, stored }: ObservedRelease,
  ticket: string,
  allowance: Allowance,
): ReleaseRecord | undefined {
  if (!stored?.record.lastReady) return undefined;
  const { digest, packed } = stored.record.lastReady;
  const render = unpackRender(packed, stored.secret.metadata.name, allowance);
  // Live objects still have the failed revision's Secret values, which messages must not show.
  const failed = stored.record.render.secrets;
  const secrets = failed && {
    salt: render.secrets?.salt ?? failed.salt,
    values: [...new Set([...(render.secrets?.values ?? []), ...failed.values])],
  };
  const next = nextRevision(root, stored.record, { digest, render: secrets ? { ...render, secrets } : render });
  return { ...next, operation: undefined, turn: { ticket, is: "rolledBack" } };
}
