import { controllerReference } from "lull/kinds";
import { expect, it } from "vitest";
import { sha256 } from "../../../shared/util/values.ts";
import { hasUpstream, upstreamJson } from "../../../test/support/data.ts";
import { aUnit } from "../testing/objects.ts";
import { firstRound, stored } from "../testing/world.ts";
import { HOSTS_MARK } from "./api.ts";
import { Budget, LIMITS, OverBudget } from "./budget.ts";
import { endpointOf } from "./endpoints.ts";
import { fileFor, MAX_FILE_BYTES } from "./file.ts";
import { plan } from "./plan.ts";
import { candidateOf, withinLimits } from "./published.ts";
import { merge } from "./route.ts";

const domain = "cluster.local";
const db = "db.shop.svc.cluster.local";
const aService = (name = "db", namespace = "shop", spec = {}) => ({ metadata: { name, namespace }, spec });
function aPod({ ips = ["10.0.0.1"], ready = true, phase = "Running", deletionTimestamp, ...spec } = {}) {
  const conditions = [{ type: "Ready", status: ready ? "True" : "False" }];
  return {
    metadata: { deletionTimestamp },
    spec: { nodeName: "n", ...spec },
    status: { phase, conditions, podIPs: ips.map((ip) => ({ ip })) },
  };
}
const fileOf = (unit: string, service, pods) =>
  fileFor(
    unit,
    pods.flatMap((pod) => endpointOf(service, aPod(pod)) ?? []),
    domain,
  ).text;

it.each([
  { name: "a Ready Pod, with each IP", pod: { ips: ["fd00::1", "10.0.0.1"] }, file: `10.0.0.1 ${db}\nfd00::1 ${db}\n` },
  { name: "no Pod that is not Ready", pod: { ready: false } },
  {
    name: "that one too, if the Service asks",
    pod: { ready: false },
    spec: { publishNotReadyAddresses: true },
    file: `10.0.0.1 ${db}\n`,
  },
  { name: "no Pod that has ended", pod: { phase: "Failed" } },
  { name: "no Pod that is being deleted", pod: { deletionTimestamp: "2030-01-01T00:00:00Z" } },
  {
    name: "a peer's name without the site",
    pod: { ready: false, subdomain: "db", hostname: "pg-east-0" },
    file: `10.0.0.1 pg-0.${db}\n`,
  },
  { name: "no name of another site's peer", pod: { ready: false, subdomain: "db", hostname: "pg-northeast-0" } },
  { name: "no name under another subdomain", pod: { ready: false, subdomain: "web", hostname: "pg-east-0" } },
])("lists $name", ({ pod, spec, file = "" }) => {
  expect(fileOf("east", aService("db", "shop", spec), [pod])).toBe(file);
});

it.skipIf(!hasUpstream)("hosts.json holds", () => {
  const { unit, service, pods, hosts } = upstreamJson("sites/vectors/hosts.json");
  const given = pods.toReversed().map(({ ip, ...pod }) => ({ ...pod, ips: [ip] }));
  expect(fileOf(unit, aService(service.name, service.namespace), given)).toBe(hosts);
});

it("merges files by name, the first one winning", () => {
  expect(merge(["1.1.1.2 b\n1.1.1.3 b\n", "", "1.1.1.1 a\n1.1.1.9 b\n"])).toBe("1.1.1.1 a\n1.1.1.2 b\n1.1.1.3 b\n");
});

const east = { ...stored(aUnit("east")), nodes: ["n"] };
const small = endpointOf(aService(), aPod());
const mapOf = (text: string, owner = east) => ({
  ...stored({ metadata: { name: "hosts-east", labels: HOSTS_MARK, ownerReferences: [controllerReference(owner)] } }),
  digest: sha256(text),
});
const planFor = (rest: object) =>
  plan(
    {
      namespace: "lull-system",
      domain,
      units: [east],
      endpoints: [small],
      warnings: [],
      stored: [],
      overBudget: [],
      lastEntries: new Map(),
      ...rest,
    },
    firstRound,
  );

it("writes a file only when it differs, and only with the unit's own Pods", () => {
  const endpoints = [small, { ...small, node: "elsewhere", ips: ["10.0.0.2"] }];
  expect(planFor({ endpoints, stored: [mapOf("")] }).writes).toMatchObject([
    { body: { data: { hosts: `10.0.0.1 ${db}\n` } } },
  ]);
  expect(planFor({ endpoints, stored: [mapOf(`10.0.0.1 ${db}\n`)] }).writes).toEqual([]);
});

it.each([
  { name: "takes back a restored file", labels: HOSTS_MARK, writes: 1 },
  { name: "waits with that until the unit lists its Nodes", labels: HOSTS_MARK, unseen: true, writes: 0 },
  { name: "leaves an ownerless file without the mark", labels: {}, writes: 0, events: ["HostsNameTaken"] },
])("$name", ({ labels, unseen, writes, events = [] }) => {
  const map = stored(mapOf(`10.0.0.1 ${db}\n`), { labels, ownerReferences: [] });
  const planned = planFor({ units: [{ ...east, unseen }], stored: [map] });
  expect([planned.writes.length, planned.events.map(({ reason }) => reason)]).toEqual([writes, events]);
});

it("comes back for a file that an earlier unit of the name still owns", () => {
  expect(planFor({ stored: [mapOf("", stored(east, { uid: "earlier" }))] })).toMatchObject({
    writes: [],
    wakeAt: expect.any(Date),
  });
});

it("drops the largest namespace from a file that is too large, and warns", () => {
  const ips = Array.from({ length: MAX_FILE_BYTES / 32 }, (_, i) => `10.1.${i >> 8}.${i & 255}`);
  const { writes, events } = planFor({ endpoints: [{ ...small, namespace: "hog", ips }, small] });

  expect(writes[0].body.data.hosts).toBe(`10.0.0.1 ${db}\n`);
  expect(events).toMatchObject([{ reason: "HostsTooLarge", message: expect.stringContaining("hog") }]);
});

it.each(Object.entries(LIMITS))("a namespace may reach its limit on %s, and not pass it", (limit, { most, past }) => {
  const budget = new Budget(aService());
  budget.spend(limit, most);
  expect(() => budget.spend(limit, 1)).toThrow(past);
});

it("keeps the last entries of a namespace that is past its budget, and warns on its Service", () => {
  const [service, last] = [aService("db", "hog"), "10.0.0.9 db.hog.svc.cluster.local\n"];
  const overBudget = [new OverBudget(service, "it is large")];
  const { writes, events } = planFor({
    stored: [mapOf(last)],
    overBudget,
    lastEntries: new Map([["hosts-east", last]]),
  });

  expect(writes[0].body.data.hosts).toBe(`${last}10.0.0.1 ${db}\n`);
  expect(events).toMatchObject([{ reason: "HostsOverBudget", on: service }]);
});

it("publishes no more of a namespace than its share, and no selector that a list would choke on", () => {
  const selecting = (name: string, namespace: string, selector: object = { app: "x" }) =>
    candidateOf(aService(name, namespace, { clusterIP: "None", selector }));
  const many = Array.from({ length: 150 }, (_, i) => selecting(`s${100 + i}`, "hog"));
  const endless = selecting(
    "endless",
    "shop",
    Object.fromEntries(Array.from({ length: 1000 }, (_, i) => [`key${i}`, "x"])),
  );
  const { published, warnings } = withinLimits([...many.toReversed(), endless, selecting("db", "shop")]);

  expect(published).toEqual([...many.slice(0, 100), selecting("db", "shop")]);
  expect(warnings.map(({ on }) => on)).toEqual([many[100], endless]);
});
