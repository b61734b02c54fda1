import { controllerReference } from "lull/kinds";
import { expect, it } from "vitest";
import { contextOf } from "../../shared/reconcile/client.ts";
import { API_VERSION, MachineDeployment } from "./api.ts";
import { watchesOf } from "./watches.ts";

const stored = (kind: string, name: string, owner?) => ({
  apiVersion: API_VERSION,
  kind,
  metadata: { namespace: "default", name, uid: `uid-${name}`, ownerReferences: owner && [controllerReference(owner)] },
});

it.each([
  {
    name: "wakes a namespace's only root without reading the Machine",
    pools: ["a"],
    changed: 1,
    woken: ["a"],
    reads: 0,
  },
  { name: "traces a few Machines to their root", pools: ["a", "b"], changed: 10, woken: ["a"], reads: 10 },
  { name: "wakes each of a few roots for many Machines", pools: ["a", "b"], changed: 11, woken: ["a", "b"], reads: 0 },
])("$name", async ({ pools, changed, woken, reads }) => {
  const roots = pools.map((name) => stored("MachineDeployment", name));
  const sets = roots.map((root) => stored("MachineSet", `${root.metadata.name}-1`, root));
  const asked = [];
  const read = {
    list: async ({ kind }, _query, pick) => ({ MachineDeployment: roots, MachineSet: sets })[kind].map(pick),
    async get(_kind, { name }) {
      asked.push(name);
      return stored("Machine", name, sets[0]);
    },
  };
  const names = Array.from({ length: changed }, (_, i) => `a-1-${i}`);

  const keys = await watchesOf(MachineDeployment)[0].toRoots({ namespace: "default", names }, contextOf({ read }));

  expect([...new Set(keys.map(({ name }) => name))]).toEqual(woken);
  expect(asked).toHaveLength(reads);
});
