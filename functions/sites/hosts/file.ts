import { util } from "lull";

/** The limit leaves room below the 1 MiB that a ConfigMap can hold. */
export const MAX_FILE_BYTES = 900 * 1024;

export interface Host {
  ip: string;
  name: string;
}

/** A Pod that a published Service selects. */
export interface Endpoint {
  namespace: string;
  service: string;
  node: string;
  ips: string[];
  /** Whether the Service's own name resolves to this Pod. */
  serving: boolean;
  /** The Pod's hostname, if its subdomain is the Service. */
  hostname?: string;
}

/** Lists a Pod's entries. Each name ends in the Service's name and namespace, so no tenant can take another's. */
function hostsOf({ namespace, service, ips, serving, hostname }: Endpoint, unit: string, domain: string): Host[] {
  const serviceName = `${service}.${namespace}.svc.${domain}`;
  const alias = hostname && siteFreeName(hostname, unit);
  const names = [...(serving ? [serviceName] : []), ...(alias ? [`${alias}.${serviceName}`] : [])];
  return names.flatMap((name) => ips.map((ip) => ({ ip, name })));
}

/** Turns `db-east-0` into `db-0` for the unit `east`, so that a peer has the same name at every site. */
function siteFreeName(hostname: string, unit: string): string | undefined {
  const [, stem = "", ordinal] = /^(.+)-(\d+)$/.exec(hostname) ?? [];
  return stem.endsWith(`-${unit}`) ? `${stem.slice(0, -unit.length)}${ordinal}` : undefined;
}

export function render(hosts: Host[]): string {
  const sorted = hosts.toSorted((a, b) => util.compareText(a.name, b.name) || util.compareText(a.ip, b.ip));
  return [...new Set(sorted.map(({ ip, name }) => `${ip} ${name}\n`))].join("");
}

export function parse(file: string): Host[] {
  return [...file.matchAll(/^(\S+) (\S+)$/gm)].map(([, ip = "", name = ""]) => ({ ip, name }));
}

/** Gives the namespace of an entry's Service, or "" for a name of another domain. */
export function namespaceOf({ name }: Host, domain: string): string {
  const suffix = `.svc.${domain}`;
  return (name.endsWith(suffix) && name.slice(0, -suffix.length).split(".").at(-1)) || "";
}

/**
 * Renders a unit's file, with the `last` lines that it keeps. If it is too large, the largest namespaces are left out, so
 * no tenant breaks the rest.
 */
export function fileFor(
  unit: string,
  endpoints: Endpoint[],
  domain: string,
  last = "",
): { text: string; dropped: string[] } {
  const all = [...endpoints.flatMap((endpoint) => hostsOf(endpoint, unit, domain)), ...parse(last)];
  const parts = [...util.groupBy(all, (host) => namespaceOf(host, domain))]
    .map(([namespace, hosts]) => ({ namespace, hosts, bytes: render(hosts).length }))
    .sort((a, b) => a.bytes - b.bytes || util.compareText(a.namespace, b.namespace));
  let total = 0;
  const kept = parts.filter(({ bytes }) => {
    total += bytes;
    return total <= MAX_FILE_BYTES;
  });
  return {
    text: render(kept.flatMap(({ hosts }) => hosts)),
    dropped: parts.slice(kept.length).map(({ namespace }) => namespace),
  };
}
