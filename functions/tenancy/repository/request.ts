import { readdir, readFile } from "node:fs/promises";
import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { delimiter, join } from "node:path";
import { rootCertificates } from "node:tls";
import { HttpProxyAgent, HttpsProxyAgent } from "hpagent";
import { runtime } from "lull";
import { SocksProxyAgent } from "socks-proxy-agent";

export interface RequestOptions {
  headers: Record<string, string>;
  /** Further certificate authorities, as PEM. */
  ca?: string;
  signal: AbortSignal;
}

/** Sends one GET, with the proxy and the certificate authorities that helm would take from the environment. */
export async function get(url: URL, { headers, ca, signal }: RequestOptions): Promise<IncomingMessage> {
  const isSecure = url.protocol === "https:";
  const tls = isSecure && { ca: [...(await systemAuthorities()), ca ?? ""], allowPartialTrustChain: true };
  const options = { headers, signal, agent: agentFor(url), auth: null, ...tls };
  return new Promise((resolve, reject) => (isSecure ? https : http).get(url, options, resolve).on("error", reject));
}

function agentFor(url: URL): http.Agent | false {
  const proxy = runtime.proxyFor(url, undefined, process.env);
  if (!proxy) return false;
  // Go lets a SOCKS proxy resolve the server's name, which this agent does only for socks5h.
  if (proxy.protocol.startsWith("socks")) return new SocksProxyAgent(proxy.href.replace(/^socks5:/, "socks5h:"));
  return new (url.protocol === "https:" ? HttpsProxyAgent : HttpProxyAgent)({ proxy });
}

async function systemAuthorities(): Promise<string[]> {
  const { SSL_CERT_FILE = "/etc/ssl/certs/ca-certificates.crt", SSL_CERT_DIR, NODE_EXTRA_CA_CERTS } = process.env;
  const filesIn = async (folder: string) => (await readdir(folder).catch(() => [])).map((name) => join(folder, name));
  const inFolders = await Promise.all((SSL_CERT_DIR?.split(delimiter) ?? []).map(filesIn));
  const files = [SSL_CERT_FILE, NODE_EXTRA_CA_CERTS ?? "", ...inFolders.flat()];
  return [
    rootCertificates.join("\n"),
    ...(await Promise.all(files.map((file) => readFile(file, "utf8").catch(() => "")))),
  ];
}
