import { generateKeyPairSync, randomBytes } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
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
  const [tokenFile, signingKey, certDir] = [
    join(dir, "tokens.csv"),
    join(dir, "service-accounts.key"),
    join(dir, "certs"),
  ];
  if (!existsSync(signingKey)) {
    writeFileSync(
      signingKey,
      generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "sec1", format: "pem" }),
      PRIVATE,
    );
  }
  if (!existsSync(tokenFile))
    writeFileSync(tokenFile, `${randomBytes(24).toString("hex")},admin,admin,system:masters\n`, PRIVATE);
  const [adminToken = ""] = readFileSync(tokenFile, "utf8").split(",");
  return {
    adminToken,
    tokenFile,
    signingKey,
    certDir,
    certFile: join(certDir, "apiserver.crt"),
    keyFile: join(certDir, "apiserver.key"),
  };
}

export function writeKubeconfig(path: string, server: string, certFile: string, token: string): string {
  const name = "lull-dev";
  const config = {
    apiVersion: "v1",
    kind: "Config",
    clusters: [{ name, cluster: { server, "certificate-authority": certFile } }],
    users: [{ name, user: { token } }],
    contexts: [{ name, context: { cluster: name, user: name } }],
    "current-context": name,
  };
  writeFileSync(path, toYaml([config]), PRIVATE);
  return path;
}
