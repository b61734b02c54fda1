import { parseQuantity } from "../../../shared/kube/quantity.ts";
import { paint, plain, table } from "../cluster/print.ts";
import type { EnvironmentUsage, TenantUsage, UsageReport, Verdict } from "./usage.ts";

const BAR_WIDTH = 20;
const [USED, GRANTED, REST] = ["█", "▒", "·"];
const LEGEND = `${USED} used   ${GRANTED} granted   ${REST} the rest of the budget`;

/** Gives one table for all tenants, in which every row has every column, and then the reasons of what is not Ready. */
export function tenantsText({ tenants, forbidden }: UsageReport, { bars }: { bars: boolean }): string {
  const heading = ["TENANT", "RESOURCE", "ENVIRONMENT", "BUDGET", "GRANTED", "USED", "FREE", ...(bars ? [""] : [])];
  const rows = tenants.flatMap(rowsOf).map((row) => row.slice(0, heading.length));
  const parts = [
    tenants.length > 0 ? table([heading, ...rows]) : "No tenants.",
    bars && tenants.length > 0 && LEGEND,
    tenants.flatMap(troublesOf).join("\n"),
    forbidden.length > 0 && `You may not get: ${plain(forbidden.join(", "))}.`,
  ];
  return parts.filter(Boolean).join("\n\n");
}

/** Draws the use and the grant as parts of the budget. Anything above 0 takes a cell, and only all of it fills the bar. */
export function bar(budget = "0", granted = "0", used = "0"): string {
  const whole = nanosOf(budget);
  const cellsOf = (text: string): number => {
    const part = nanosOf(text);
    if (part === 0n) return 0;
    return part >= whole ? BAR_WIDTH : Math.max(1, Number((part * BigInt(BAR_WIDTH)) / whole));
  };
  const [usedCells, takenCells] = [cellsOf(used), Math.max(cellsOf(used), cellsOf(granted))];
  return [
    paint(nanosOf(used) > nanosOf(granted) || nanosOf(used) > whole ? "red" : "green", USED.repeat(usedCells)),
    GRANTED.repeat(takenCells - usedCells),
    paint("dim", REST.repeat(BAR_WIDTH - takenCells)),
  ].join("");
}

function rowsOf(tenant: TenantUsage): string[][] {
  const { budget, granted, used, free, environments } = tenant;
  const row = (key: string, cells: (string | undefined)[], of: TenantUsage | EnvironmentUsage): string[] => [
    ...[tenant.name, key, ...cells].map((cell) => plain(cell ?? "-")),
    budget[key] === undefined ? "" : bar(budget[key], of.granted[key], of.used?.[key]),
  ];
  const keys = Object.keys(granted);
  if (keys.length === 0) return [row("-", ["(all)", "-", "-", "-", "-"], tenant)];
  // Every budget counts three keys, which most tenants do not all use.
  const inPlay = keys.filter((key) => [budget, granted, used].some((amounts) => nanosOf(amounts[key]) > 0n));
  return (inPlay.length > 0 ? inPlay : keys).flatMap((key) => [
    row(key, ["(all)", budget[key], granted[key], used[key], free[key]], tenant),
    ...environments.map((each) => row(key, [each.name, "-", each.granted[key], each.used?.[key], "-"], each)),
  ]);
}

function troublesOf(tenant: TenantUsage): string[] {
  const line = (what: string, { ready, reason, message }: Verdict): string[] =>
    ready === "True" && reason === "Ready" ? [] : [`${plain(what)}: ${paint("red", plain(reason))}: ${plain(message)}`];
  return [
    ...line(`Tenant ${tenant.name}`, tenant),
    ...tenant.environments.flatMap((each) => line(`Environment ${each.name}`, each)),
  ];
}

function nanosOf(text = "0"): bigint {
  return parseQuantity(text)?.nanos ?? 0n;
}
