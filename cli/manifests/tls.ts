import { identityOf, SYSTEM_NAMESPACE } from "../../shared/api/install.ts";
import { namespacedKind, Secret } from "../../shared/kube/kinds.ts";
import type { Manifest } from "../../shared/kube/objects.ts";
import { ADMISSION, ADMISSION_HOST, TLS, TLS_SECRET } from "../../shared/server/admission/names.ts";
import { manifest } from "./manifest.ts";
import { type InstallOptions, settingIn } from "./options.ts";

const Issuer = namespacedKind("cert-manager.io/v1", "Issuer", "issuers");
const Certificate = namespacedKind("cert-manager.io/v1", "Certificate", "certificates");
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
    manifest(Issuer, { name: ca }, { spec: { selfSigned: {} } }),
    manifest(
      Certificate,
      { name: ca },
      { spec: { isCA: true, commonName: ca, duration: "87600h", secretName: ca, issuerRef: { name: ca } } },
    ),
    manifest(Issuer, { name: NAME }, { spec: { ca: { secretName: ca } } }),
    manifest(
      Certificate,
      { name: NAME },
      { spec: { dnsNames: [ADMISSION_HOST], secretName: TLS_SECRET, issuerRef: { name: NAME } } },
    ),
  ];
}

/** The annotations of an object that has a `caBundle`. */
export function caInjection(options: InstallOptions): Record<string, string> | undefined {
  return issuesItself(options) ? undefined : { "cert-manager.io/inject-ca-from": `${SYSTEM_NAMESPACE}/${NAME}` };
}
