export const SEED = Number(process.env.LULL_TEST_SEED ?? 20_251);

/** Numbers from 0 to 1, the same for a seed. */
export function seeded(seed: number) {
  let state = (Math.imul(seed, 0x9e3779b1) >>> 1) % 2147483646 || 1;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}

/** How many cases a property test tries: a few in `npm test`, and all in `npm run test:slow`. */
export const runs = (few: number, all: number) => (process.env.LULL_TEST_THOROUGH ? all : few);

export const shuffled = <T>(items: T[], random: () => number) =>
  items
    .map((item) => ({ item, place: random() }))
    .sort((a, b) => a.place - b.place)
    .map(({ item }) => item);
