import { expect } from "vitest";
import type { Envelope } from "../../cli/dev/knative/broker.ts";
import { Bundle } from "../../functions/bundle-state/api.ts";
import { MEMBER_KINDS } from "../../functions/bundle-state/kinds.ts";
import { aBundle } from "../../functions/bundle-state/testing/builders.ts";
import { conditionOf } from "../../shared/kube/conditions.ts";
import { keyText, type NamespacedName } from "../../shared/kube/objects.ts";
import type { TestCluster } from "./cluster.ts";

/* For the tests of bundle-state, and for those of the runtime, which use it as their function. */

export const FUNCTION = "bundle-state";

/** A bundle's status in short, with members as `Kind/name`. */
export function summaryOf(bundle: Bundle) {
  const { status = {} } = bundle;
  return {
    ...status,
    reason: conditionOf(bundle, "Ready")?.reason,
    message: conditionOf(bundle, "Ready")?.message,
    members: MEMBER_KINDS.flatMap(({ array }) => status[array] ?? []).map(
      (each) => `${each.kind}/${each.metadata.name}`,
    ),
    waiting: (status.notReady ?? []).map(({ kind, reason }) => `${kind} ${reason}`),
  };
}

export function bundlesIn(cluster: TestCluster) {
  /** Waits until the summary has these fields, and resolves with the bundle. */
  async function shows(at: NamespacedName, fields: Partial<ReturnType<typeof summaryOf>>, timeout = 60_000) {
    let bundle!: Bundle;
    const read = async () => {
      bundle = await cluster.get(Bundle, at);
      return summaryOf(bundle);
    };
    await expect.poll(read, { timeout }).toMatchObject(fields);
    return bundle;
  }

  /** Waits until an event about this object has had this answer. */
  const answered = ({ namespace, name }: NamespacedName, change: string, status = 204) =>
    cluster.until(`the ${change} of ${name} to be answered ${status}`, () =>
      cluster.attempts.find(
        ({ event: { attributes: about }, status: answer }) =>
          about.namespace === namespace && about.name === name && about.type?.endsWith(change) && answer === status,
      ),
    );

  /** Makes a namespace with these objects and the bundle `shop`, and waits until the echo of its status is done. */
  async function shopWith(members: object[], name?: string) {
    const at = { namespace: await cluster.namespace(name), name: "shop" };
    await cluster.apply([...members, aBundle()], at.namespace);
    await answered(at, "update");
    await cluster.settled();
    return { ...at, key: keyText({ kind: Bundle.kind, ...at }) };
  }

  /** Loses the sources' events from now on, and collects them. */
  function mute(matches: (event: Envelope) => boolean = () => true) {
    const lost: Envelope[] = [];
    const { transit } = cluster.dev.broker;
    cluster.dev.broker.transit = (event) => {
      if (!event.attributes.type?.startsWith("dev.knative.apiserver.") || !matches(event)) return transit(event);
      lost.push(event);
      return [];
    };
    const lostFor = (name: string) =>
      cluster.until(`an event about ${name}`, () => lost.find(({ attributes }) => attributes.name === name));
    return { lost, lostFor };
  }

  return { shows, answered, shopWith, mute };
}
