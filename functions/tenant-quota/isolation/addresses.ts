import { isIPv6 } from "node:net";

/** Holds the addresses from `start` up to, but without, `end`. IPv6 addresses are numbered after all IPv4 addresses. */
export interface Range {
  start: bigint;
  end: bigint;
}

const IPV6_START = 1n << 32n;

/** Parses CIDRs, and sorts them by their first address. It leaves out any that is malformed. */
export function rangesOf(cidrs: string[]): Range[] {
  return cidrs.flatMap((cidr) => rangeOf(cidr) ?? []).sort((a, b) => Number(a.start - b.start));
}

/** Gives the addresses of a CIDR that none of the exceptions has, in order. */
export function rangesIn({ cidr, except = [] }: { cidr: string; except?: string[] }): Range[] {
  const whole = rangeOf(cidr);
  if (!whole) return [];
  const left: Range[] = [];
  let { start } = whole;
  for (const hole of rangesOf(except)) {
    if (hole.start >= whole.end) break;
    if (hole.start > start) left.push({ start, end: hole.start });
    if (hole.end > start) start = hole.end;
  }
  return start < whole.end ? [...left, { start, end: whole.end }] : left;
}

/** Says whether two sorted lists share an address. */
export function overlap(these: Range[], those: Range[]): boolean {
  for (let [i, j] = [0, 0]; ; ) {
    const [a, b] = [these[i], those[j]];
    if (!a || !b) return false;
    if (a.end <= b.start) i++;
    else if (b.end <= a.start) j++;
    else return true;
  }
}

function rangeOf(cidr: string): Range | undefined {
  const [, address = "", prefix = ""] = /^([\da-f.:]+)\/(\d{1,3})$/i.exec(cidr) ?? [];
  // Kubernetes has accepted IPv4 addresses with leading zeros, which it reads as decimal.
  const isV4 = /^\d{1,3}(\.\d{1,3}){3}$/.test(address);
  const hostBits = BigInt((isV4 ? 32 : 128) - Number(prefix));
  if ((!isV4 && !isIPv6(address)) || hostBits < 0n) return undefined;
  const value = isV4 ? address.split(".").reduce((sum, part) => (sum << 8n) + BigInt(part), 0n) : ipv6Value(address);
  const start = ((value >> hostBits) << hostBits) + (isV4 ? 0n : IPV6_START);
  return { start, end: start + (1n << hostBits) };
}

function ipv6Value(address: string): bigint {
  // A URL rewrites a dotted ending as two groups.
  const halves = new URL(`http://[${address}]`).hostname.slice(1, -1).split("::");
  const [head = [], tail = []] = halves.map((half) => half.split(":").filter(Boolean));
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill("0"), ...tail];
  return groups.reduce((sum, group) => (sum << 16n) + BigInt(`0x${group}`), 0n);
}
