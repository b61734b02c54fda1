import { generateKeyPairSync, randomBytes } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { kubeconfigOf } from "../../shared/kube/kubeconfig/access.ts";
import { toYaml } from "../yaml.ts";

export interface Credentials {
  adminToken: string;
  tokenFile: string;
  signingKey: string;
  certDir: string;
  /** The API server writes this certificate at its first start. It is its own CA. */
  certFile: string;
  keyFile: string;
}

const PRIVATE = { mode: 0o600 };

/** Makes a dev cluster's keys, or finds those of its last run. */
export function credentialsIn(dir: string): Credentials {
  const tokenFile = join(dir, "tokens.csv");
  const signingKey = join(dir, "service-accounts.key");
  const certDir = join(dir, "certs");
  if (!existsSync(signingKey)) {
    const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
    writeFileSync(signingKey, privateKey.export({ type: "sec1", format: "pem" }), PRIVATE);
  }
  if (!existsSync(tokenFile))
    writeFileSync(tokenFile, `${randomBytes(24).toString("hex")},admin,admin,system:masters\n`, PRIVATE);
  const [adminToken = ""] = readFileSync(tokenFile, "utf8").split(",");
  const [certFile, keyFile] = [join(certDir, "apiserver.crt"), join(certDir, "apiserver.key")];
  return { adminToken, tokenFile, signingKey, certDir, certFile, keyFile };
}

export function writeKubeconfig(path: string, server: string, certFile: string, token: string): string {
  const name = "lull-dev";
  const config = kubeconfigOf(name, { server, "certificate-authority": certFile }, { token });
  writeFileSync(path, toYaml([{ ...config, "current-context": name }]), PRIVATE);
  return path;
}
