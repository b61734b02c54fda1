import { expect, it } from "vitest";
import { create, patch } from "../api/writes.ts";
import { ConfigMap } from "../kube/kinds.ts";
import { lackIn } from "./answers.ts";
import { contestOf } from "./contested.ts";
import { Fights, nextCreateAt } from "./fights.ts";

const page = (name = "page", text = "theirs", resourceVersion = "5") => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: {
    namespace: "a",
    name,
    resourceVersion,
    managedFields: [{ manager: "rival", time: "2020-01-01T00:00:00Z", fieldsV1: { "f:data": { "f:text": {} } } }],
  },
  data: { text },
});
const repair = (text = "ours") => patch(ConfigMap, page(), { data: { text } });

/** One root, whose passes each want some writes. `answer` gives the object that a write leaves. */
function aRoot(answer = (write) => page(write.at.name, write.body.data.text, "6")) {
  const world = {
    root: { kind: "Banner", metadata: { namespace: "a", uid: "u", generation: 1 }, status: {} },
    streaks: new Map(),
    sent: 0,
    async pass(second: number, ...writes) {
      const now = () => new Date(Date.UTC(2030, 0, 1, 0, 0, second));
      const send = async (write) => {
        world.sent++;
        return { write, outcome: "done", object: answer(write), lacks: lackIn(write, answer(write)) };
      };
      const read = { get: async () => page() };
      const fights = new Fights({ send, now, read, streaks: world.streaks, manager: "lull", retryMs: 60_000 });
      const results = [];
      for (const write of writes) results.push(await fights.send(world.root, write));
      const { contested, ready } = contestOf(world.root, results, now());
      world.root.status = {
        contested,
        conditions: [{ type: "Ready", observedGeneration: world.root.metadata.generation }],
      };
      return ready?.message;
    },
  };
  return world;
}
const BY_RIVAL = "ConfigMap/a/page: data.text does not stay as lull writes it, because of rival";

it("holds back a write that is undone again and again, and tries it once a minute, also after a sleep", async () => {
  const world = aRoot();
  for (let second = 0; second < 4; second++) expect(await world.pass(second, repair())).toBeUndefined();
  for (let second = 4; second < 64; second++) expect(await world.pass(second, repair())).toBe(BY_RIVAL);
  expect(world.sent).toBe(4);
  world.streaks.clear();
  for (let second = 64; second < 244; second++) expect(await world.pass(second, repair())).toBe(BY_RIVAL);
  expect(world.sent).toBe(7);
});

it("asks for another pass if a write's time comes between its being held back and the end of the pass", () => {
  const due = "2030-01-01T00:01:00Z";
  const fight = { object: "ConfigMap/a/page", by: "rival", write: "w", retryAt: due, reportUntil: due };
  const results = [{ write: repair(), outcome: "refused", code: 409, message: "", fight }];
  expect(contestOf(aRoot().root, results, new Date(Date.parse(due) + 100))).toMatchObject({
    contested: [fight],
    ready: { reason: "Contested" },
    wakeAt: new Date(due),
  });
});

it("ends the report soon after a try has lasted, and forgets the fight when the next is due", async () => {
  const world = aRoot();
  for (let second = 0; second < 5; second++) await world.pass(second, repair());
  expect(await world.pass(64, repair())).toBe(BY_RIVAL);
  expect(await world.pass(74)).toBeUndefined();
  expect(await world.pass(124)).toBeUndefined();
  expect(world.root.status.contested).toBeUndefined();
});

it("counts writes with one intent as the same write", async () => {
  const world = aRoot();
  for (let second = 0; second < 9; second++) await world.pass(second, { ...repair(`random ${second}`), intent: "a" });
  expect(world.sent).toBe(4);
});

it("sends the write of a new spec at once", async () => {
  const world = aRoot();
  for (let second = 0; second < 5; second++) await world.pass(second, repair());
  world.root.metadata.generation++;
  expect(await world.pass(6, repair())).toBeUndefined();
  expect(world.sent).toBe(5);
});

it.each([
  { name: "edits that are minutes apart", at: (n) => n * 61, write: () => repair() },
  { name: "content that goes back and forth", at: (n) => n, write: (n) => repair(`text ${n % 2}`) },
])("sees no fight in $name", async ({ at, write }) => {
  const world = aRoot();
  for (let n = 0; n < 12; n++) expect(await world.pass(at(n), write(n))).toBeUndefined();
  expect(world.sent).toBe(12);
});

it("reports the first answer that lacks a field, and stops further creates", async () => {
  const world = aRoot((write) => page(write.at.name, "capped", "6"));
  const creates = ["one", "two", "three"].map((name) => create(ConfigMap, page(name, "ours")));
  expect(await world.pass(0, ...creates)).toMatch(/^ConfigMap\/a\/one: data.text .* a mutating webhook/);
  expect(world.sent).toBe(1);
  await world.pass(60, ...creates.slice(1));
  expect(world.sent).toBe(2);
});

it("frees all creates once one comes back unchanged", async () => {
  const world = aRoot(({ at: { name } }) => page(name, name === "one" ? "capped" : "ours", "6"));
  const creates = ["one", "two", "three"].map((name) => create(ConfigMap, page(name, "ours")));
  await world.pass(0, ...creates);
  expect(nextCreateAt(world.root, ConfigMap, [])).toEqual(new Date("2030-01-01T00:01:00Z"));
  expect(await world.pass(60, ...creates.slice(1))).toBeUndefined();
  expect([world.sent, nextCreateAt(world.root, ConfigMap, [])]).toEqual([3, undefined]);
});

it.each([
  { fence: false, reported: true },
  { fence: true, reported: false },
])("judges a patch that changes nothing (fence: $fence)", async ({ fence, reported }) => {
  const world = aRoot(() => page());
  const write = { ...patch(ConfigMap, page(), { data: { text: null } }), fence };
  expect((await world.pass(0, write)) !== undefined).toBe(reported);
});
