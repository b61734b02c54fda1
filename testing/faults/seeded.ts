export const SEED = Number(process.env.LULL_TEST_SEED ?? 20_251);

/** Gives numbers from 0 to 1, the same for a seed. */
export function seeded(seed: number): () => number {
  let state = (Math.imul(seed, 0x9e3779b1) >>> 1) % 2147483646 || 1;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}
