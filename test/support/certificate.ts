import { generate } from "selfsigned";
import { LOOPBACK } from "../../cli/dev/loopback.ts";

/** A self-signed certificate for a test's server on loopback, which may also go by this host name. */
export async function loopbackCertificate(host: string) {
  const altNames = [
    { type: 7 as const, ip: LOOPBACK },
    { type: 2 as const, value: host },
  ];
  const { private: key, cert } = await generate([{ name: "commonName", value: host }], {
    keyType: "ec",
    algorithm: "sha256",
    extensions: [{ name: "subjectAltName", altNames }],
  });
  return { key, cert };
}
