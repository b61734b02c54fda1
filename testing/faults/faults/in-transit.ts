import type { Fault } from "../fault.ts";
import { seeded } from "../seeded.ts";

/** `delays` gives the delay of each copy of an event. Only loss may need the sweep to be made good. */
function inTransit(name: string, delays: (random: () => number) => number[]): Fault {
  return {
    name,
    replays: (_scenario, _recording, seed) => [
      {
        name: `${name} ${seed}`,
        start(run) {
          const random = seeded(seed);
          return (step) => {
            run.transit = () => {
              const copies = delays(random);
              if (copies.length !== 1 || copies[0] !== 0) run.hits++;
              run.needsSweeps ||= copies.length === 0;
              return copies;
            };
            return run.play(step);
          };
        },
      },
    ],
  };
}

export const dropped = inTransit("events dropped", (random) => (random() < 0.5 ? [] : [0]));
export const duplicated = inTransit("events duplicated", (random) => [0, random() * 10, random() * 100]);
export const reordered = inTransit("events reordered", (random) => [random() * 80]);
export const delayed = inTransit("events delayed", (random) => [random() < 0.3 ? 300 + random() * 300 : 0]);
