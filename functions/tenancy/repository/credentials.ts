import { util } from "lull";
import type { Secret } from "lull/kinds";
import { ReleaseError } from "../failure.ts";

export interface Credentials {
  /** The value of an Authorization header. */
  basic?: string;
  /** Further certificate authorities, as PEM. */
  ca?: string;
}

const DOCKER_HUB = /^((index|registry-1)\.)?docker\.io$/;

/** Reads a Secret's credentials for a repository's host. No error quotes the Secret's data. */
export function credentialsIn({ metadata, data }: Secret, host: string): Credentials {
  const read = (key: string): string | undefined => {
    const encoded = util.getOwn(data, key);
    // A file that was given to `kubectl create secret` may have a BOM and a closing line break.
    return encoded && new TextDecoder().decode(Buffer.from(encoded, "base64")).replace(/\r?\n$/, "");
  };
  const fault = (what: string) => new ReleaseError("SourceError", `Secret ${metadata.name} ${what}`);
  const [username, password, config, ca] = ["username", "password", ".dockerconfigjson", "ca.crt"].map(read);

  if (ca && !ca.includes("-----BEGIN CERTIFICATE-----")) throw fault("has a ca.crt with no PEM certificate");
  if (username && password) return { basic: basicOf(username, password), ca };
  if (config) {
    const basic = loginIn(util.jsonIn(config), host);
    if (!basic) throw fault(`has a .dockerconfigjson with no login for ${host}`);
    return { basic, ca };
  }
  if (username || password || !ca) throw fault("needs both username and password, or a .dockerconfigjson");
  return { ca };
}

function loginIn(config: unknown, host: string): string | undefined {
  const logins = util.isRecord(config) && util.isRecord(config.auths) ? Object.entries(config.auths) : [];
  const [, login] = logins.find(([server]) => hostOf(server) === hostOf(host)) ?? [];
  if (!util.isRecord(login)) return undefined;
  const { auth, username, password } = login;
  if (typeof auth === "string" && auth) return `Basic ${Buffer.from(auth, "base64").toString("base64")}`;
  return typeof username === "string" && typeof password === "string" ? basicOf(username, password) : undefined;
}

/** Docker writes a server as a host or as a URL, and has three names for its own registry. */
function hostOf(server: string): string {
  const [host = ""] = server
    .toLowerCase()
    .replace(/^\w+:\/\//, "")
    .split("/");
  return DOCKER_HUB.test(host) ? "docker.io" : host;
}

function basicOf(username: string, password: string): string {
  return `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`;
}
