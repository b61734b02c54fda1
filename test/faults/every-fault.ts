import { afterAll, beforeAll, describe, it } from "vitest";
import { messageOf } from "../../shared/index.ts";
import { SEED, seeded } from "../support/seeded.ts";
import { useCluster } from "../support/use-cluster.ts";
import type { Replay } from "./fault.ts";
import { faultsFor } from "./faults/index.ts";
import { record } from "./harness.ts";
import { SCENARIOS } from "./scenarios/index.ts";
import { clusterFor } from "./stage.ts";

/* Every replay of one function's scenarios. vitest.config.ts runs this file once for each function. */

const { LULL_FAULTS_FUNCTION: name = "", LULL_FAULTS_REPLAY: only, LULL_FAULTS_ONE_IN: oneIn = "1" } = process.env;

const cluster = useCluster(clusterFor([name]));

/** The replay that is named, or else every one, or every nth from a seeded start. */
function chosenOf(replays: Replay[], random: () => number) {
  if (only) return replays.filter((replay) => `${replay.name} `.startsWith(`${only} `));
  const first = Math.floor(random() * Math.min(Number(oneIn), replays.length));
  return replays.filter((_, index) => index % Number(oneIn) === first);
}

for (const scenario of SCENARIOS.filter((each) => each.function === name)) {
  describe(scenario.name, () => {
    const tally = { replays: 0, faults: 0, missed: 0, failed: 0, excused: [] as string[] };
    let recorded: Awaited<ReturnType<typeof record>>;
    let began = 0;
    const random = seeded(SEED);
    beforeAll(async () => {
      began = Date.now();
      recorded = await record(cluster, scenario, scenario.slow ? 40_000 : 10_000);
    });
    afterAll(() => console.log(scenario.name, JSON.stringify({ ...tally, seconds: (Date.now() - began) / 1000 })));

    for (const fault of faultsFor(scenario)) {
      it(fault.name, async ({ skip }) => {
        const replays = chosenOf(fault.replays(scenario, recorded.recording, SEED), random);
        skip(replays.length === 0, "nothing to aim at");
        const failures: string[] = [];
        for (const replay of replays) {
          tally.replays++;
          try {
            const { hits, excused } = await recorded.replay(replay);
            tally.faults += hits;
            if (hits === 0) tally.missed++;
            tally.excused.push(...excused.map((what) => `${fault.name}: ${what}`));
          } catch (error) {
            tally.failed++;
            failures.push(messageOf(error));
          }
        }
        if (failures.length > 0) throw new Error(failures.join("\n"));
      });
    }
  });
}
