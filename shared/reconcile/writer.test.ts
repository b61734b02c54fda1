import { expect, it } from "vitest";
import { create } from "../api/writes.ts";
import { ConfigMap } from "../kube/kinds.ts";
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
