import { ConfigMap, ServiceAccount } from "lull/kinds";
import { describe, expect, it } from "vitest";
import { Controller } from "../../../functions/tenancy/api.ts";
import type { TestCluster } from "../../support/cluster.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { aChartMap, aController, aPage, at, entryOf, fromConfigMap, install } from "./objects.ts";

const applier = { apiVersion: "v1", kind: "ServiceAccount", metadata: at("lull-applier", "team") };
const app = (peek = "") => aController("app", { team: [fromConfigMap("app", { peek })] }, {}, "team");
const lineOf = (root: Controller) => entryOf(root, "team").chartMessages[0];

async function grant(cluster: TestCluster, namespace: string, subject: string) {
  const name = subject.replace(/\W/g, "");
  await cluster.kubectl(["create", "rolebinding", name, "-n", namespace, "--clusterrole=cluster-admin", subject]);
}

/** Gives the team's ServiceAccounts rights as a group, at home and in `default`. */
async function prepare(cluster: TestCluster) {
  await cluster.namespace("team");
  for (const namespace of ["team", "default"]) await grant(cluster, namespace, "--group=system:serviceaccounts:team");
  const peek = "{{ if .Values.peek }}{{ (lookup `v1` `ServiceAccount` `default` `default`).kind }}{{ end }}";
  await cluster.apply([{ ...aChartMap("app", [aPage("page", { peek })]), metadata: at("app", "team") }]);
}

describe("by default", () => {
  const cluster = useCluster({ functions: "tenancy" });

  it("an applier that does not exist works, with a warning until it is created", async () => {
    await prepare(cluster);
    expect(lineOf(await install(cluster, app("yes"))).warnings).toEqual([
      expect.stringContaining("there is no ServiceAccount lull-applier in team"),
    ]);
    await cluster.apply([applier]);
    await cluster.sweep("tenancy");
    await expect.poll(async () => lineOf(await cluster.get(Controller, at("app", "team"))).warnings).toBeUndefined();
  });
});

describe("under LULL_STRICT_APPLIER", () => {
  const settings = { LULL_STRICT_APPLIER: "true" };
  const cluster = useCluster({ functions: "tenancy", settings, install: { settings } });

  it("an applier must exist, and has only the rights of its own name, in helm too", async () => {
    const errorOf = async (peek = "") => {
      await cluster.apply([app(peek)]);
      await cluster.reconcile("tenancy", "Controller/team/app");
      return lineOf(await cluster.waitFor(Controller, at("app", "team"), "Forbidden")).errorMessage;
    };
    await prepare(cluster);
    expect(await errorOf()).toContain("there is no ServiceAccount lull-applier in team");
    expect(cluster.proxy.calls.filter(({ headers }) => headers["impersonate-user"])).toEqual([]);

    await cluster.apply([applier]);
    expect(await errorOf()).toContain('cannot get resource "secrets"');
    await grant(cluster, "team", "--serviceaccount=team:lull-applier");
    expect(await errorOf("yes")).toContain('cannot get resource "serviceaccounts"');
    await install(cluster, app());

    await cluster.settled();
    await cluster.delete(ServiceAccount, applier.metadata);
    await cluster.delete(ConfigMap, at("page", "team"));
    expect(await errorOf()).toContain("there is no ServiceAccount");
    expect(await cluster.find(ConfigMap, at("page", "team"))).toBeUndefined();
    await cluster.delete(Controller, at("app", "team"));
    await expect.poll(() => cluster.find(Controller, at("app", "team"))).toBeUndefined();
  });
});
