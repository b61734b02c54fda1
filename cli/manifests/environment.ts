import { posix } from "node:path";
import { SYSTEM_NAMESPACE } from "../../shared/api/install.ts";
import { BROKER_TOKEN_FILE, HOST, PORT, REVISION } from "../../shared/api/settings.ts";
import { isDnsSubdomain } from "../../shared/kube/names.ts";
import { quote } from "../../shared/util/text.ts";

/** What lull's libraries and helm read, beside lull's own settings. Every container of lull's gets it. */
export interface Environment {
  variables: Record<string, string>;
  /** Secrets in `lull-system`, whose keys are further variables. */
  secrets: string[];
  /** A key of a ConfigMap in `lull-system`, with further certificate authorities. */
  caBundle?: { configMap: string; key: string };
}

/** Volumes of a pod, and its container's mounts of them. */
export interface Mounts {
  volumes: object[];
  volumeMounts: object[];
}

const CA_FILE = "/etc/lull/ca/ca.crt";
/** Node adds the file to its own authorities, and helm the folder to the image's. */
const CA_VARIABLES = { NODE_EXTRA_CA_CERTS: CA_FILE, SSL_CERT_DIR: posix.dirname(CA_FILE) };
const RESERVED = [HOST.name, PORT.name, REVISION.name, "K_SERVICE", "K_CONFIGURATION"];

/** Lists what is wrong with the flags that gave an environment. No message has a variable's value. */
export function mistakesIn({ variables, secrets, caBundle }: Environment): string[] {
  return [
    ...Object.keys(variables).flatMap((name) => [
      !/^[A-Za-z_][\w.-]*$/.test(name) && `--env: ${quote(name)} is not a variable's name`,
      RESERVED.includes(name) && `--env: ${name} is for Knative and the manifests to set`,
      caBundle && Object.hasOwn(CA_VARIABLES, name) && `--env: --ca-bundle sets ${name}`,
    ]),
    ...secrets.map((name) => !isDnsSubdomain(name) && `--env-from-secret: ${quote(name)} is not a Secret's name`),
    caBundle &&
      !(isDnsSubdomain(caBundle.configMap) && /^[\w.-]+$/.test(caBundle.key)) &&
      "--ca-bundle takes a ConfigMap's name, or CONFIGMAP:KEY",
  ].filter((mistake) => typeof mistake === "string");
}

export function variablesOf({ variables, caBundle }: Environment): Record<string, string> {
  return { ...variables, ...(caBundle && CA_VARIABLES) };
}

/** Gives the volumes that every pod of lull's has: a token that only the Broker takes, and the CA bundle. */
export function commonMounts({ caBundle }: Environment, broker: string): Mounts {
  const tokenFile = BROKER_TOKEN_FILE.fallback;
  const audience = `eventing.knative.dev/broker/${SYSTEM_NAMESPACE}/${broker}`;
  const token = { serviceAccountToken: { audience, expirationSeconds: 3600, path: posix.basename(tokenFile) } };
  const bundle = caBundle && {
    name: caBundle.configMap,
    items: [{ key: caBundle.key, path: posix.basename(CA_FILE) }],
  };
  const all = [
    { name: "broker-token", file: tokenFile, source: { projected: { sources: [token] } } },
    ...(bundle ? [{ name: "ca-bundle", file: CA_FILE, source: { configMap: bundle } }] : []),
  ];
  return {
    volumes: all.map(({ name, source }) => ({ name, ...source })),
    volumeMounts: all.map(({ name, file }) => ({ name, mountPath: posix.dirname(file), readOnly: true })),
  };
}
