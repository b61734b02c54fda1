export { SEED, seeded } from "../../testing/faults/seeded.ts";

/** How many cases a property test tries: a few in `npm test`, and all in `npm run test:slow`. */
export const runs = (few: number, all: number) => (process.env.LULL_TEST_THOROUGH ? all : few);

export const shuffled = <T>(items: T[], random: () => number) =>
  items
    .map((item) => ({ item, place: random() }))
    .sort((a, b) => a.place - b.place)
    .map(({ item }) => item);
