import { afterAll, beforeAll, describe, it } from "vitest";
import { messageOf } from "../../shared/util/errors.ts";
import { type ClusterOptions, TestCluster } from "../cluster.ts";
import { forProject, withHooks } from "../use-cluster.ts";
import type { Replay } from "./fault.ts";
import { faultsFor } from "./faults/index.ts";
import { type Recorded, record } from "./harness.ts";
import type { FullScenario, Scenario } from "./scenario.ts";
import { SEED, seeded } from "./seeded.ts";

const FAULT_MS = 900_000;

/**
 * Declares the tests of a scenario under every fault, on a cluster of its own. It records the steps once, and replays
 * them with a fault at each write. Each replay must end in the recorded state, and then write no more.
 */
export function testFaults(scenario: Scenario, settings: Record<string, string> = {}): void {
  describe(`${scenario.fn.name} under faults`, async () => {
    const { functions, ...options } = await forProject(faultOptions(settings));
    const own = functions.filter(({ name }) => name === scenario.fn.name);
    if (own.length === 0) throw new Error(`the project does not export the function ${scenario.fn.name}`);
    describeFaults(withHooks(new TestCluster({ ...options, functions: own })), scenario);
  });
}

/** The options of a cluster for faults. The TTL controller would annotate every Node. */
export function faultOptions(settings: Record<string, string>): Omit<ClusterOptions, "functions"> {
  return {
    simulate: true,
    install: { broker: process.env.LULL_FAULTS_BROKER === "kafka" ? "kafka" : "memory" },
    settings: { LULL_FIGHT_RETRY: "3s", ...settings },
    controllerManagerArgs: ["--controllers=-ttl-controller", "--kube-api-qps=500", "--kube-api-burst=500"],
  };
}

/** Declares a test for each kind of fault, and prints the scenario's counts after the last. */
export function describeFaults(cluster: TestCluster, scenario: FullScenario): void {
  describe(scenario.name, () => {
    const tally = { replays: 0, faults: 0, missed: 0, failed: 0, excused: [] as string[] };
    const random = seeded(SEED);
    let recorded: Recorded;
    let began = 0;
    beforeAll(async () => {
      began = Date.now();
      recorded = await record(cluster, scenario, scenario.slow ? 40_000 : 10_000);
    }, FAULT_MS);
    afterAll(() => console.log(scenario.name, JSON.stringify({ ...tally, seconds: (Date.now() - began) / 1000 })));

    for (const fault of faultsFor(scenario)) {
      it(fault.name, { timeout: FAULT_MS }, async (test) => {
        const replays = chosenOf(fault.replays(scenario, recorded.recording, SEED), random);
        test.skip(replays.length === 0, "nothing to aim at");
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

/** Gives the replay that is named, or else every one, or every nth from a seeded start. */
function chosenOf(replays: Replay[], random: () => number): Replay[] {
  const { LULL_FAULTS_REPLAY: only, LULL_FAULTS_ONE_IN: oneIn = "1" } = process.env;
  if (only) return replays.filter((replay) => `${replay.name} `.startsWith(`${only} `));
  const first = Math.floor(random() * Math.min(Number(oneIn), replays.length));
  return replays.filter((_, index) => index % Number(oneIn) === first);
}
