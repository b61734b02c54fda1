import { BlockList, isIP } from "node:net";

const LOOPBACK = "127.0.0.0/8,::1";

/** The proxy that kubectl would use: the cluster's `proxy-url`, or else the environment's, by the rules of Go. */
export function proxyFor(server: URL, proxyUrl: string | undefined, env: NodeJS.ProcessEnv): URL | undefined {
  if (proxyUrl) return parseProxy(proxyUrl, "proxy-url");
  const read = (name: string): string => env[name] || env[name.toLowerCase()] || "";
  const variable = server.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY";
  if (!read(variable) || server.hostname === "localhost") return undefined;
  const exceptions = `${LOOPBACK},${read("NO_PROXY")}`.toLowerCase().split(",");
  return exceptions.some((entry) => covers(entry.trim(), server)) ? undefined : parseProxy(read(variable), variable);
}

function parseProxy(text: string, source: string): URL {
  const url = URL.parse(text.includes("://") ? text : `http://${text}`);
  if (url && /^(https?|socks(4a?|5h?)?):$/.test(url.protocol)) return url;
  throw new Error(`${source} is no http, https or socks5 URL`);
}

/** An entry is `*`, a CIDR block, or an address or a domain with an optional port. `.domain` covers only subdomains. */
function covers(entry: string, server: URL): boolean {
  if (entry === "*") return true;
  const host = server.hostname.replace(/^\[|\]$/g, "");
  const [, name = entry, port] = /^\[(.+)\]:(\d+)$/.exec(entry) ?? /^([^:]+):(\d+)$/.exec(entry) ?? [];
  if (port && port !== (server.port || (server.protocol === "https:" ? "443" : "80"))) return false;
  if (isIP(host)) return isInBlock(host, name);
  const domain = name.replace(/^\*\./, ".");
  return domain !== "" && (domain.startsWith(".") ? host : `.${host}`).endsWith(domain.replace(/^\.?/, "."));
}

function isInBlock(host: string, block: string): boolean {
  const [family, most] = isIP(host) === 4 ? (["ipv4", 32] as const) : (["ipv6", 128] as const);
  const [, address = "", bits = most] = /^([^/]+)(?:\/(\d+))?$/.exec(block) ?? [];
  if (isIP(address) !== isIP(host) || Number(bits) > most) return false;
  const list = new BlockList();
  list.addSubnet(address, Number(bits), family);
  return list.check(host, family);
}
