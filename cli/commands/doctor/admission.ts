import { X509Certificate } from "node:crypto";
import { inSystem, SYSTEM_NAMESPACE } from "../../../shared/api/install.ts";
import { Deployment, NetworkPolicy, Secret, Service } from "../../../shared/kube/kinds.ts";
import { caBundleTargets, webhooksIn } from "../../../shared/server/admission/ca-bundles.ts";
import { ADMISSION, ADMISSION_HOST, TLS_SECRET } from "../../../shared/server/admission/names.ts";
import { API_SERVER_POLICY, hasAdmission } from "../../manifests/admission.ts";
import { API_SERVER_CIDRS } from "../../manifests/options.ts";
import { issuesItself } from "../../manifests/tls.ts";
import { APPLY_AGAIN, type Fault, type Finding, type Installation } from "./check.ts";

const NOT_INSTALLED: Finding = { summary: "not installed", faults: [] };
const OPEN_TO_ALL: Fault = {
  fault: "any pod may call the admission server",
  cure: `apply the manifests with the API server's addresses: --set ${API_SERVER_CIDRS.name}=CIDR`,
};

export async function checkAdmission({ read, install }: Installation): Promise<Finding> {
  if (!hasAdmission(install)) return NOT_INSTALLED;
  const faults: Fault[] = [];
  const service = await read.get(Service, inSystem(ADMISSION));
  const server = await read.get(Deployment, inSystem(ADMISSION));
  if (!service) faults.push({ fault: `Service ${ADMISSION} is missing`, cure: APPLY_AGAIN });
  // Under `lull dev` the server is a process, which the Service names.
  else if (service.spec?.type !== "ExternalName" && !server?.status?.availableReplicas)
    faults.push({
      fault: "the admission server has no available pod, so changes to specs are refused",
      cure: server ? `see why with: kubectl describe -n ${SYSTEM_NAMESPACE} deployment ${ADMISSION}` : APPLY_AGAIN,
    });
  for (const { kind, name } of caBundleTargets(install.functions))
    if (!(await read.get(kind, { name }))) faults.push({ fault: `${kind.kind} ${name} is missing`, cure: APPLY_AGAIN });
  const policy = server && (await read.get(NetworkPolicy, inSystem(API_SERVER_POLICY)));
  const isOpen = policy?.spec?.ingress?.some(({ from }) => !from?.length);
  return { summary: "the server and its webhooks are there", faults, warnings: isOpen ? [OPEN_TO_ALL] : undefined };
}

export async function checkCertificate({ read, install }: Installation): Promise<Finding> {
  if (!hasAdmission(install)) return NOT_INSTALLED;
  const cure = issuesItself(install)
    ? `the admission server mends this while it runs; see: kubectl logs -n ${SYSTEM_NAMESPACE} deployment/${ADMISSION}`
    : `see why cert-manager has not mended it: kubectl describe -n ${SYSTEM_NAMESPACE} certificates`;
  const secret = await read.get(Secret, inSystem(TLS_SECRET));
  if (!secret) return { summary: "", faults: [{ fault: `Secret ${TLS_SECRET} is missing`, cure: APPLY_AGAIN }] };
  const [certificate] = certificatesIn(secret.data?.["tls.crt"]);
  if (!certificate) return { summary: "", faults: [{ fault: `Secret ${TLS_SECRET} holds no certificate`, cure }] };

  const faults: string[] = [];
  const until = new Date(certificate.validTo);
  if (until < new Date()) faults.push(`the certificate expired at ${until.toISOString()}`);
  if (!certificate.checkHost(ADMISSION_HOST)) faults.push(`the certificate is not for ${ADMISSION_HOST}`);
  const trusts = (bundle?: string): boolean => certificatesIn(bundle).some((ca) => certificate.verify(ca.publicKey));
  for (const { kind, name } of caBundleTargets(install.functions)) {
    const truster = await read.get(kind, { name });
    if (truster && !webhooksIn(truster).every(({ clientConfig }) => trusts(clientConfig?.caBundle)))
      faults.push(`the caBundle of ${kind.kind} ${name} does not trust the certificate`);
  }
  const summary = `trusted, and valid until ${until.toISOString()}`;
  return { summary, faults: faults.map((fault) => ({ fault, cure })) };
}

/** Parses the certificates in base64-encoded PEM, and skips those that cannot be read. */
function certificatesIn(encoded = ""): X509Certificate[] {
  return atob(encoded)
    .split(/(?=-----BEGIN )/)
    .flatMap((pem) => {
      try {
        return [new X509Certificate(pem)];
      } catch {
        return [];
      }
    });
}
