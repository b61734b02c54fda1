import { Namespace, RoleBinding } from "lull/kinds";
import { expect, it } from "vitest";
import { runGuide } from "../../support/guide.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { example } from "../tenancy/objects.ts";
import { ACCESS } from "./people.ts";

const cluster = useCluster({
  functions: "tenancy,tenant-quota",
  admission: true,
  simulate: true,
  catchUp: "2s",
  settings: { LULL_TENANT_GRACE: "10s", LULL_POD_CIDRS: "10.244.0.0/16" },
  ...ACCESS,
});

it("runs the guide to onboarding", { timeout: 400_000 }, async () => {
  await cluster.apply(example("applier-rbac.yaml"));
  await runGuide("docs/guides/onboard-a-team.md", cluster);

  expect(await cluster.find(Namespace, { name: "orchard-dev" })).toBeUndefined();
  expect(await cluster.list(RoleBinding, { namespace: "orchard-prod" })).toEqual([]);
});
