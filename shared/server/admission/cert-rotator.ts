import { setTimeout as sleep } from "node:timers/promises";
import { inSystem } from "../../api/install.ts";
import { patch } from "../../api/writes.ts";
import { Secret } from "../../kube/kinds.ts";
import type { Client } from "../../reconcile/client.ts";
import { writeOwn } from "../../reconcile/send-write.ts";
import { messageOf } from "../../util/errors.ts";
import { bundleWrite, type CaBundleTarget } from "./ca-bundles.ts";
import { type Keys, renewed } from "./certificates.ts";
import { CERT_LIFETIME, TLS, TLS_SECRET } from "./names.ts";

export interface KeyPair {
  cert: string;
  key: string;
}

const CALM_MS = 10_000;
const EAGER_MS = 500;

/** Keeps the Secret and every `caBundle` current. Replicas agree because each write is under the version it read. */
export class CertRotator {
  readonly #client: Client;
  readonly #targets: CaBundleTarget[];
  /** The bundle that the last look found in place everywhere. */
  #published: string | undefined;

  constructor(client: Client, targets: CaBundleTarget[]) {
    this.#client = client;
    this.#targets = targets;
  }

  /** Yields the pair to serve, and each one that replaces it. It never ends, and outlasts any failure. */
  async *pairs(): AsyncGenerator<KeyPair, never> {
    const { settings, log } = this.#client;
    for (let serving: string | undefined; ; ) {
      let calm = false;
      try {
        const { "tls.crt": cert, "tls.key": key } = await this.#look();
        calm = serving !== undefined && this.#published !== undefined;
        if (cert && key && cert !== serving) {
          serving = cert;
          yield { cert, key };
        }
      } catch (error) {
        log.warn({ error: messageOf(error) }, "could not check the certificate");
      }
      await sleep(calm ? Math.min(CALM_MS, settings.get(CERT_LIFETIME) / 30) : EAGER_MS);
    }
  }

  async #look(): Promise<Keys> {
    const { read, rest, settings } = this.#client;
    // These are read before the Secret, so that a replica that stalls cannot publish an older bundle over a newer one.
    const issuesItself = settings.get(TLS) === "self";
    const ours = issuesItself ? this.#targets : [];
    const found = await Promise.all(
      ours.map(async ({ kind, name }) => ({ kind, object: await read.get(kind, { name }) })),
    );
    const secret = await read.get(Secret, inSystem(TLS_SECRET));
    if (!secret) throw new Error(`Secret ${TLS_SECRET} is missing`);
    const stored: Keys = Object.fromEntries(
      Object.entries(secret.data ?? {}).map(([name, data]) => [name, atob(data)]),
    );

    // A bundle that the last look found in place has had time to reach the API server's cache.
    const trusted = this.#published === stored["ca.crt"] && this.#published !== undefined;
    const next = issuesItself ? await renewed(stored, trusted, new Date(), settings.get(CERT_LIFETIME)) : undefined;
    this.#published = undefined;
    if (next) {
      const data = Object.fromEntries(Object.entries(next).map(([name, text]) => [name, btoa(text)]));
      if (!(await writeOwn(rest, patch(Secret, secret, [{ op: "add", path: "/data", value: data }])))) return {};
    }

    const keys = next ?? stored;
    const bundle = keys["ca.crt"] ?? "";
    const writes = found.flatMap(({ kind, object }) => (object && bundleWrite(kind, object, btoa(bundle))) || []);
    for (const write of writes) await writeOwn(rest, write);
    if (writes.length === 0 && found.every(({ object }) => object)) this.#published = bundle;
    return keys;
  }
}
