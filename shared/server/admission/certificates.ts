import { randomBytes, X509Certificate } from "node:crypto";
import { generate } from "selfsigned";
import { ADMISSION_HOST } from "./names.ts";

/** The Secret's content. A renewed pair waits in `next.*` until the API server trusts its CA. */
export type Keys = Partial<Record<"ca.crt" | "tls.crt" | "tls.key" | "next.crt" | "next.key", string>>;

/** A certificate counts from this long ago, in case the API server's clock is behind. */
const BACKDATE_MS = 300_000;

/** Milliseconds until a certificate expires. One that cannot be read has none left. */
function timeLeft(pem: string | undefined, now: Date): number {
  try {
    return Date.parse(new X509Certificate(pem ?? "").validTo) - now.getTime();
  } catch {
    return 0;
  }
}

/** Each pair has a CA of its own, whose key is never stored. */
async function issue(now: Date, lifetimeMs: number): Promise<{ ca: string; cert: string; key: string }> {
  const common = {
    keyType: "ec",
    algorithm: "sha256",
    notBeforeDate: new Date(now.getTime() - BACKDATE_MS),
    notAfterDate: new Date(now.getTime() + lifetimeMs),
  } as const;
  const ca = await generate([{ name: "commonName", value: `lull-ca-${randomBytes(4).toString("hex")}` }], {
    ...common,
    extensions: [
      { name: "basicConstraints", cA: true, critical: true },
      { name: "keyUsage", keyCertSign: true, critical: true },
    ],
  });
  const leaf = await generate([{ name: "commonName", value: ADMISSION_HOST }], {
    ...common,
    ca: { cert: ca.cert, key: ca.private },
    extensions: [
      { name: "keyUsage", digitalSignature: true, critical: true },
      { name: "extKeyUsage", serverAuth: true },
      { name: "subjectAltName", altNames: [{ type: 2, value: ADMISSION_HOST }] },
    ],
  });
  return { ca: ca.cert, cert: leaf.cert, key: leaf.private };
}

/**
 * The next step of renewal, if one is due. At half its life a pair gets a successor, whose CA joins the bundle. The
 * successor takes over once the bundle is `trusted`. A CA stays in the bundle while it is valid, so a replica that is
 * late to switch fails no request.
 */
export async function renewed(keys: Keys, trusted: boolean, now: Date, lifetimeMs: number): Promise<Keys | undefined> {
  const left = keys["tls.key"] ? timeLeft(keys["tls.crt"], now) : 0;
  const hasNext = keys["next.key"] !== undefined && timeLeft(keys["next.crt"], now) > 0;
  if (hasNext && (trusted || left <= 0))
    return { "ca.crt": keys["ca.crt"], "tls.crt": keys["next.crt"], "tls.key": keys["next.key"] };
  if (hasNext || left > lifetimeMs / 2) return undefined;

  const { ca, cert, key } = await issue(now, lifetimeMs);
  const known = keys["ca.crt"]?.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];
  const bundle = `${[...known.filter((each) => timeLeft(each, now) > 0), ca.trim()].join("\n")}\n`;
  return left > 0
    ? { ...keys, "ca.crt": bundle, "next.crt": cert, "next.key": key }
    : { "ca.crt": bundle, "tls.crt": cert, "tls.key": key };
}
