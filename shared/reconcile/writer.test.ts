import { expect, it } from "vitest";
import { create, setStatus } from "../api/writes.ts";
import { ConfigMap } from "../kube/kinds.ts";
import { FRESH_ANSWER_MS } from "./timing.ts";
import { PassWriter } from "./writer.ts";

const root = { apiVersion: "example.com/v1", kind: "Banner", metadata: { name: "root", uid: "uid" } };
const page = (name: string) => create(ConfigMap, { apiVersion: "v1", kind: "ConfigMap", metadata: { name } });

it.each([
  ["refused", false, ["a"]],
  ["refused", true, ["a", "b"]],
  ["stale", false, ["a"]],
  ["stale", true, ["a", "b"]],
])("goes on after a %s write only if it is independent (%s)", async (outcome, independent, sent) => {
  const results = [];
  const send = async (_, write) => ({ write, outcome: write.at.name === "a" ? outcome : "done" });
  const io = { send, record() {}, now: () => new Date(0), isLate: () => false, getRoot: async () => root };
  const writes = [{ ...page("a"), independent }, page("b")];

  expect(await new PassWriter(io, results).sendRound(root, { writes })).toMatchObject({
    complete: false,
    [outcome]: 1,
  });
  expect(results.map(({ write }) => write.at.name)).toEqual(sent);
});

it("stops after an independent write that is stale, if the root has gone meanwhile", async () => {
  const results = [];
  const getRoot = async () => (results.length === 0 ? root : undefined);
  const send = async (_, write) => ({ write, outcome: "stale" });
  const io = { send, record() {}, now: () => new Date(0), isLate: () => false, getRoot };
  await new PassWriter(io, results).sendRound(root, { writes: [{ ...page("a"), independent: true }, page("b")] });
  expect(results.map(({ write }) => write.at.name)).toEqual(["a"]);
});

it.each([
  { name: "checks the first guard against a quick answer", ms: 0, id: "mine", calls: "root a read b" },
  { name: "reads the root after a slow answer", ms: FRESH_ANSWER_MS, id: "mine", calls: "root read a read b" },
  { name: "sends nothing if a quick answer fails the guard", ms: 0, id: "other", calls: "root" },
])("behind a status write, $name", async ({ ms, id, calls }) => {
  const made = [];
  const stored = { ...root, status: { id } };
  const answer = (call: string, value: object) => {
    made.push(call);
    return value;
  };
  const io = {
    send: async (_, write) => answer(write.at.name, { write, outcome: "done", object: stored }),
    getRoot: async () => answer("read", stored),
    now: () => new Date(made.length * ms),
    record() {},
    isLate: () => false,
  };
  const writes = [page("a"), page("b")].map((write) => ({ ...write, guard: { path: "/status/id", equals: "mine" } }));
  const read = { ...root, metadata: { ...root.metadata, resourceVersion: "1" } };

  await new PassWriter(io, []).sendRound(read, { statusFirst: setStatus(root, read, { id: "mine" }), writes });

  expect(made.join(" ")).toBe(calls);
});
