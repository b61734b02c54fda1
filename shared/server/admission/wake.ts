import { setTimeout as sleep } from "node:timers/promises";
import { sendWorkItems } from "../../knative/send.ts";
import { keyOf, keyText, uniqueKeys } from "../../kube/objects.ts";
import type { Client } from "../../reconcile/client.ts";
import { messageOf } from "../../util/errors.ts";
import type { AdmissionRequest } from "./review.ts";
import type { Webhook } from "./webhooks.ts";

/** Admission comes before the change is stored, and cannot know how long that will take. */
const DELAYS_MS = [1000, 5000];

/** Stands in for the source where Knative cannot watch a root kind. A wake-up that is lost waits for the sweep. */
export class Waker {
  readonly #client: Client;
  readonly #pending = new Set<Promise<unknown>>();

  constructor(client: Client) {
    this.#client = client;
  }

  allowed({ wakes, concerns, functionName }: Webhook, { object, oldObject, dryRun }: AdmissionRequest): void {
    const changed = object ?? oldObject;
    if (!wakes || dryRun || !changed) return;
    const key = keyOf(changed);
    const others = [object, oldObject].flatMap((each) => (each && concerns?.(each)) ?? []);
    const items = uniqueKeys([key, ...others]).map((each) => ({ key: each, causes: [key] }));
    for (const delay of DELAYS_MS) {
      const sent: Promise<unknown> = sleep(delay)
        .then(() => sendWorkItems(this.#client, functionName, [items]))
        .catch((error) =>
          this.#client.log.warn({ root: keyText(key), error: messageOf(error) }, "could not wake a function"),
        )
        .finally(() => this.#pending.delete(sent));
      this.#pending.add(sent);
    }
  }

  drain(): Promise<unknown> {
    return Promise.all(this.#pending);
  }
}
