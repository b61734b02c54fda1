import { cpSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { parse } from "yaml";
import { packagePath } from "../../../cli/paths.ts";
import { FUNCTIONS } from "../../../cli/registry.ts";
import { parseObjects } from "../../../cli/yaml.ts";
import { runGuide } from "../../support/guide.ts";
import { scratchFolder } from "../../support/lull.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { aUnit } from "../sites/objects.ts";
import { blocksOf, MANUAL } from "./pages.ts";

/* These pages are for a real cluster. They would replace this one's install, so the API server only dry-runs them. */

const cluster = useCluster({ functions: FUNCTIONS.map(({ name }) => name).join(","), admission: true });

const RULES_CRD = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: "prometheusrules.monitoring.coreos.com" },
  spec: {
    group: "monitoring.coreos.com",
    scope: "Namespaced",
    names: { kind: "PrometheusRule", plural: "prometheusrules" },
    versions: [
      {
        ...{ name: "v1", served: true, storage: true },
        schema: { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } },
      },
    ],
  },
};

beforeAll(async () => {
  await Promise.all(["monitoring", "argocd", "demo", "multi-tenancy"].map((name) => cluster.namespace(name)));
  const argocd = { apiVersion: "v1", kind: "ConfigMap", metadata: { namespace: "argocd", name: "argocd-cm" } };
  await cluster.apply([RULES_CRD, argocd, aUnit("east", { nodes: [] })]);
});

it.each(["README.md", ...["install", "clusters", "monitoring", "takeover"].map((name) => `docs/guides/${name}.md`)])(
  "runs the commands of %s",
  { timeout: 240_000 },
  async (page) => {
    const cwd = scratchFolder();
    cpSync(packagePath("functions/tenancy/examples/charts/hello"), join(cwd, "shop"), { recursive: true });
    symlinkSync(packagePath("docs"), join(cwd, "docs"));
    writeFileSync(join(cwd, "ca.crt"), "a certificate\n");
    await runGuide(page, cluster, { cwd, dryRun: true, env: { KEY: "a-key" } });
  },
);

it("has the API server accept every whole object in the manual's YAML, and parses the rest", async () => {
  const blocks = MANUAL.flatMap((page) => blocksOf(page, "yaml"));
  for (const block of blocks) expect(parse(block), block).toBeTypeOf("object");
  const objects = blocks.filter((block) => /^apiVersion:/m.test(block)).flatMap((block) => parseObjects(block, "docs"));
  expect(objects.length).toBeGreaterThanOrEqual(FUNCTIONS.length);
  const list = JSON.stringify({ apiVersion: "v1", kind: "List", items: objects });
  await cluster.kubectl(["apply", "--dry-run=server", "--validate=strict", "-f", "-"], list);
});
