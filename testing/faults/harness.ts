import type { TestCluster } from "../cluster.ts";
import type { Replay } from "./fault.ts";
import { type Recording, Run } from "./run.ts";
import type { FullScenario } from "./scenario.ts";
import { SEED } from "./seeded.ts";
import { Stage } from "./stage.ts";

/** What a scenario did with no fault, and a way to hold a replay to that. */
export interface Recorded {
  recording: Recording;
  replay(replay: Replay): Promise<Pick<Run, "hits" | "excused">>;
}

/** Runs a scenario with no fault. */
export async function record(cluster: TestCluster, scenario: FullScenario, patienceMs: number): Promise<Recorded> {
  const stage = await new Stage(cluster, scenario).prepare();
  const recording: Recording = new Map();
  const first = new Run(stage, recording, patienceMs);
  await first.through((step) => first.record(step));

  async function replay({ name, start }: Replay): ReturnType<Recorded["replay"]> {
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
