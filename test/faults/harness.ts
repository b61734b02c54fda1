import type { TestCluster } from "../support/cluster.ts";
import { SEED } from "../support/seeded.ts";
import type { Replay } from "./fault.ts";
import { type Recording, Run } from "./run.ts";
import type { Scenario } from "./scenario.ts";
import { Stage } from "./stage.ts";

/** Runs a scenario with no fault. Resolves with what that showed, and with a way to hold a replay to it. */
export async function record(cluster: TestCluster, scenario: Scenario, patienceMs: number) {
  const stage = await new Stage(cluster, scenario).prepare();
  const recording: Recording = new Map();
  const first = new Run(stage, recording, patienceMs);
  await first.through((step) => first.record(step));

  async function replay({ name, start }: Replay) {
    const run = new Run(stage, recording, patienceMs);
    cluster.logs = [];
    cluster.attempts = [];
    await run.through(start(run)).catch((error) => {
      error.message = `${scenario.name}, ${name}, seed ${SEED}: ${error.message}`;
      throw error;
    });
    return { hits: run.hits, excused: run.excused };
  }
  return { recording, replay };
}
