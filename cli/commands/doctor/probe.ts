import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { LULL } from "../../../shared/api/install.ts";
import type { Root } from "../../../shared/api/root.ts";
import { ROOT_SELECTOR } from "../../../shared/api/settings.ts";
import { create, patch, remove } from "../../../shared/api/writes.ts";
import { isPaused, isTrue, PAUSED_KEY } from "../../../shared/kube/conditions.ts";
import { metadataOf } from "../../../shared/kube/kinds.ts";
import { type Kind, type Obj, placeOf } from "../../../shared/kube/objects.ts";
import { matches, type Selector, withLabelKeys } from "../../../shared/kube/selectors.ts";
import type { Client } from "../../../shared/reconcile/client.ts";
import { writeOwn } from "../../../shared/reconcile/send-write.ts";
import { messageOf } from "../../../shared/util/errors.ts";
import { manifest } from "../../manifests/manifest.ts";
import { settingIn } from "../../manifests/options.ts";
import { span } from "../cluster/print.ts";
import type { Finding, Installation } from "./check.ts";

const CANARY_LABEL = "lull.dev/canary";
const NAME_PREFIX = "lull-canary-";
const POLL_MS = 25;
/** The probe tries more than once, since a healthy source loses events while it restarts. */
const REPEAT_MS = 10_000;
const ABANDONED_MS = 3_600_000;
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

/** Creates a paused root, for which a function writes nothing but the `Paused` condition, and waits for that. */
export async function probe(installation: Installation, name: string, root: Root, timeoutMs: number): Promise<Finding> {
  const { kind, canary: spec } = root;
  const selected = labelsFor(settingIn(installation.install, ROOT_SELECTOR));
  const labels = { [CANARY_LABEL]: "true", ...selected, [PAUSED_KEY]: "true" };
  const object = manifest(kind, { name: `${NAME_PREFIX}${randomBytes(4).toString("hex")}`, labels }, { spec });
  let interrupted = false;
  const interrupt = (): void => {
    interrupted = true;
  };
  for (const signal of SIGNALS) process.on(signal, interrupt);
  try {
    const began = Date.now();
    await writeOwn(installation.rest, create(kind, object));
    const givesUp = (): boolean => interrupted || Date.now() - began > timeoutMs;
    if (await answered(installation, kind, object, givesUp))
      return {
        summary: `a ${kind.kind} went through source, broker and function in ${Date.now() - began} ms`,
        faults: [],
      };
    const fault = `${name} did not answer a new ${kind.kind} within ${span(timeoutMs)}`;
    const cure = `run ${LULL} sweep ${name}: it shows the function's error, and if there is none, the source or the broker is at fault`;
    return { summary: "", faults: [{ fault, cure }] };
  } finally {
    await clearAway(installation, kind, object.metadata);
    for (const signal of SIGNALS) process.off(signal, interrupt);
    if (interrupted) process.exit(130);
  }
}

/** The finding for a function that has no root with a canary. */
export function notProbed(name: string): Finding {
  const fault = `${name} was not probed, since none of its roots declares a canary`;
  const cure = `change one of its roots, and see the result with ${LULL} status`;
  return { summary: "", faults: [], warnings: [{ fault, cure }] };
}

/** Gives labels that a selector matches, so that the function does not leave the canary alone. */
function labelsFor(selector: Selector): Record<string, string> {
  const { matchExpressions: all = [] } = selector;
  const needed = all.filter(({ operator }) => operator === "In" || operator === "Exists");
  return Object.fromEntries(
    needed.map(({ key, values = ["true", "lull-canary"] }) => {
      const matchExpressions = all.filter((each) => each.key === key);
      const candidates = [...values, ...matchExpressions.flatMap((each) => each.values ?? [])];
      return [key, candidates.find((value) => matches({ matchExpressions }, { [key]: value })) ?? ""];
    }),
  );
}

async function answered({ read, rest }: Client, kind: Kind, canary: Obj, givesUp: () => boolean): Promise<boolean> {
  for (let sentAt = Date.now(); !givesUp(); await sleep(POLL_MS)) {
    const stored = await read.get(kind, placeOf(canary));
    if (!stored) throw new Error(`the canary ${canary.metadata.name} was deleted`);
    if (isTrue(stored, "Paused")) return true;
    if (Date.now() - sentAt < REPEAT_MS) continue;
    sentAt = Date.now();
    await writeOwn(rest, patch(kind, stored, { metadata: { annotations: { [CANARY_LABEL]: String(sentAt) } } }));
  }
  return false;
}

/** Deletes this canary, and any that a killed probe left. */
async function clearAway({ read, rest }: Client, kind: Kind, { namespace, name }: Obj["metadata"]): Promise<void> {
  try {
    for (const each of await read.list(metadataOf(kind), { namespace, labels: withLabelKeys(CANARY_LABEL) })) {
      // A user's own roots may have the label too, as for LULL_ROOT_SELECTOR.
      if (!each.metadata.name.startsWith(NAME_PREFIX) || !isPaused(each)) continue;
      const abandoned = Date.now() - Date.parse(each.metadata.creationTimestamp ?? "") > ABANDONED_MS;
      if (each.metadata.name === name || abandoned) await writeOwn(rest, remove(kind, each, "its probe has ended"));
    }
  } catch (error) {
    throw new Error(`${kind.kind} ${name} may be left: ${messageOf(error)}`);
  }
}
