import { identityOf, SYSTEM_NAMESPACE } from "../../shared/api/install.ts";
import { namespacedKind, Secret } from "../../shared/kube/kinds.ts";
import type { Manifest } from "../../shared/kube/objects.ts";
import { ADMISSION, ADMISSION_HOST, TLS, TLS_SECRET } from "../../shared/server/admission/names.ts";
import { manifest } from "./manifest.ts";
import { type InstallOptions, settingIn } from "./options.ts";

const Issuer = namespacedKind("cert-manager.io/v1", "Issuer");
const Certificate = namespacedKind("cert-manager.io/v1", "Certificate");
const NAME = identityOf(ADMISSION);

export function issuesItself(options: InstallOptions): boolean {
  return settingIn(options, TLS) === "self";
}

/** Gives the objects that provide the admission server's Secret. */
export function certificateSource(options: InstallOptions): Manifest[] {
  // The install creates the Secret and the server fills it, so the server needs no permission to create Secrets.
  if (issuesItself(options)) return [manifest(Secret, { name: TLS_SECRET })];
  // The CA is long-lived, so that renewing the server's certificate changes no `caBundle`.
  const ca = `${NAME}-ca`;
  return [
    ...issued(ca, { selfSigned: {} }, { isCA: true, commonName: ca, duration: "87600h", secretName: ca }),
    ...issued(NAME, { ca: { secretName: ca } }, { dnsNames: [ADMISSION_HOST], secretName: TLS_SECRET }),
  ];
}

/** An Issuer and the one Certificate that it issues. */
function issued(name: string, issuer: object, certificate: object): Manifest[] {
  const spec = { ...certificate, issuerRef: { name } };
  return [manifest(Issuer, { name }, { spec: issuer }), manifest(Certificate, { name }, { spec })];
}

/** The annotations of an object that has a `caBundle`. */
export function caInjection(options: InstallOptions): Record<string, string> | undefined {
  return issuesItself(options) ? undefined : { "cert-manager.io/inject-ca-from": `${SYSTEM_NAMESPACE}/${NAME}` };
}
