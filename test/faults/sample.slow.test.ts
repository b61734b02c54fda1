import { expect, it } from "vitest";
import { FUNCTIONS } from "../../cli/registry.ts";
import { isSingleton } from "../../shared/api/crd.ts";
import { faultsFor } from "../../testing/faults/faults/index.ts";
import { record } from "../../testing/faults/harness.ts";
import { SEED, seeded } from "../support/seeded.ts";
import { useFaultCluster } from "./cluster.ts";
import { SCENARIOS } from "./scenarios/index.ts";

/* A few replays of one scenario of each function. `npm run test:faults` runs them all. */

const SAMPLED = ["bundle", "rollout", "workloads", "grants", "release"];
const REPLAYS_EACH = 2;
const PATIENCE_MS = 60_000;

const cluster = useFaultCluster(FUNCTIONS.map(({ name }) => name));

it("has a scenario for every root kind", () => {
  const roots = FUNCTIONS.flatMap((fn) =>
    fn.roots.filter(({ kind }) => !isSingleton(kind)).map(({ kind }) => kind.kind),
  );
  const made = SCENARIOS.flatMap(({ steps }) => steps.flatMap(({ leaves }) => Object.keys(leaves)));
  expect(made).toEqual(expect.arrayContaining(roots));
});

for (const [index, scenario] of SCENARIOS.filter(({ slow }) => !slow).entries()) {
  if (!SAMPLED.includes(scenario.name)) continue;
  const random = seeded(SEED + index);
  const pick = <T>(items: T[]) => items[Math.floor(random() * items.length)];

  it(`${scenario.name} ends as it does with no fault, with seed ${SEED}`, { timeout: 300_000 }, async () => {
    const { recording, replay } = await record(cluster, scenario, PATIENCE_MS);
    const byFault = faultsFor(scenario)
      .filter(({ slow, unsampled }) => !slow && !unsampled)
      .map((fault) => fault.replays(scenario, recording, SEED))
      .filter((replays) => replays.length > 0);
    // A replay whose write did not come this time has shown nothing, and does not count.
    for (let done = 0; done < REPLAYS_EACH; ) if ((await replay(pick(pick(byFault)))).hits > 0) done++;
  });
}
