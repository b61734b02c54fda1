import { createPrivateKey, X509Certificate } from "node:crypto";
import { expect, it } from "vitest";
import { type Keys, renewed } from "./certificates.ts";

const DAY = 86_400_000;
const on = (day: number) => new Date(Date.UTC(2030, 0, 1) + day * DAY);
const step = (keys: Keys, day: number, trusted = false) => renewed(keys, trusted, on(day), 100 * DAY);
const casOf = (keys?: Keys) => (keys?.["ca.crt"] ?? "").split(/(?=-----BEGIN)/).map((pem) => new X509Certificate(pem));
const isTrusted = (pem: string | undefined, keys?: Keys) =>
  casOf(keys).some((ca) => new X509Certificate(pem ?? "").verify(ca.publicKey));

it.each([{}, { "tls.crt": "damaged", "tls.key": "damaged", "ca.crt": "damaged" }])(
  "issues a pair for the Service over %j",
  async (stored) => {
    const keys = await step(stored, 0);
    const certificate = new X509Certificate(keys?.["tls.crt"] ?? "");

    expect(certificate.checkHost("admission.lull-system.svc")).toBeDefined();
    expect(certificate.checkPrivateKey(createPrivateKey(keys?.["tls.key"] ?? ""))).toBe(true);
    expect(isTrusted(keys?.["tls.crt"], keys)).toBe(true);
  },
);

it("serves a successor only once it is trusted, and trusts a pair for as long as it is valid", async () => {
  const first = (await step({}, 0)) ?? {};
  expect(await step(first, 49, true)).toBeUndefined();

  const waiting = (await step(first, 51, true)) ?? {};
  expect(waiting["tls.crt"]).toBe(first["tls.crt"]);
  expect(isTrusted(waiting["next.crt"], waiting)).toBe(true);
  expect(await step(waiting, 52)).toBeUndefined();

  const second = (await step(waiting, 52, true)) ?? {};
  expect(second).toEqual({
    "ca.crt": waiting["ca.crt"],
    "tls.crt": waiting["next.crt"],
    "tls.key": waiting["next.key"],
  });
  expect(isTrusted(first["tls.crt"], second)).toBe(true);

  const third = await step(second, 102);
  expect([first, second].map((keys) => isTrusted(keys["tls.crt"], third))).toEqual([false, true]);
});

it("replaces an expired pair at once", async () => {
  const keys = await step((await step({}, 0)) ?? {}, 101);
  expect(Object.keys(keys ?? {}).sort()).toEqual(["ca.crt", "tls.crt", "tls.key"]);
  expect(casOf(keys)).toHaveLength(1);
});
