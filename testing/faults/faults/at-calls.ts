import { setTimeout as sleep } from "node:timers/promises";
import { identityOf } from "../../../shared/api/install.ts";
import { type ApiCall, failure, type Interceptor } from "../../proxy.ts";
import { callCounter, type Fault, kindOfCall } from "../fault.ts";
import type { Run } from "../run.ts";
import { seeded } from "../seeded.ts";

/** Tells whether a call is the chosen one of its kind. */
type Choose = (call: ApiCall) => boolean;

/** Two replays. In each step, one hits the first call of every kind, and the other a seeded later one. */
function atEachKindOfCall(name: string, start: (run: Run) => (isChosen: Choose) => Interceptor): Fault {
  return {
    name,
    replays: (_, recording, seed) =>
      ["first", "later"].map((which) => ({
        name: `${name} ${which}`,
        start(run) {
          const [intercept, random] = [start(run), seeded(seed)];
          return (step) => {
            const [recorded, count] = [callCounter(), callCounter()];
            const totals = new Map(recording.get(step)?.calls.map((call) => [kindOfCall(call), recorded(call)]));
            const later = new Map([...totals].sort().map(([kind, n]) => [kind, 2 + Math.floor(random() * (n - 1))]));
            run.interceptor = intercept((call) => {
              const isChosen = count(call) === (which === "first" ? 1 : (later.get(kindOfCall(call)) ?? 2));
              if (isChosen) run.hits++;
              return isChosen;
            });
            return run.play(step);
          };
        },
      })),
  };
}

const answering = (name: string, status: number, message: string): Fault =>
  atEachKindOfCall(
    name,
    () => (isChosen) => async (call, forward) => (isChosen(call) ? failure(status, message) : forward()),
  );

export const throttled = answering("429", 429, "Too many requests, please try again later.");
export const broken = answering("500", 500, "etcdserver: leader changed");

/** The API server gives up on a request, which takes effect all the same. */
export const timedOut = atEachKindOfCall("504", () => (isChosen) => async (call, forward) => {
  const answer = await forward();
  return isChosen(call) ? failure(504, "Timeout: request did not complete within the allotted timeout") : answer;
});

/** Pages of one item make the API server hand out real tokens. */
export const continueExpired = atEachKindOfCall("continue expired", () => (isChosen) => async (call, forward) => {
  if (call.query.has("limit")) call.query.set("limit", "1");
  return call.query.has("continue") && isChosen(call)
    ? failure(410, "The provided continue parameter is too old to display a consistent list result.")
    : forward();
});

/** The process's kubeconfig gets a new token, and its old one is refused from then on. */
export const tokenRotated = atEachKindOfCall("token rotated", ({ cluster }) => {
  const revoked = new Set<string | undefined>();
  return (isChosen) => async (call, forward) => {
    const { from, replica, headers } = call;
    if (!revoked.has(headers.authorization) && isChosen(call)) {
      const server = cluster.proxy.urlFor(from, replica);
      await cluster.dev.plane.kubeconfigFor(identityOf(from), `${from}-${replica}.kubeconfig`, server);
      revoked.add(headers.authorization);
    }
    return revoked.has(headers.authorization) ? failure(401, "Unauthorized") : forward();
  };
});

/** One call gets no answer at all, until the function's own time-out. */
export const unanswered: Fault = {
  name: "unanswered",
  slow: true,
  replays: () =>
    ["read", "write"].map((which) => ({
      name: `unanswered ${which}`,
      start: (run) => (step) => {
        run.interceptor = async (call, forward) => {
          if (run.hits > 0 || call.isWrite !== (which === "write")) return forward();
          run.hits++;
          const from = run.cluster.logs.length;
          while (!run.cluster.logs.slice(from).some((line) => JSON.stringify(line).includes("timed out")))
            await sleep(100, undefined, { signal: run.cluster.dev.signal });
          return undefined;
        };
        return run.play(step);
      },
    })),
};
