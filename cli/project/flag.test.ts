import { expect, it } from "vitest";
import { splitProject } from "./flag.ts";

it.each([
  { argv: ["status"], args: ["status"] },
  { argv: ["status", "--project", "a b", "-A"], args: ["status", "-A"], dir: "a b" },
  { argv: ["--project=.", "rollout", "status"], args: ["rollout", "status"], dir: "." },
  { argv: ["__complete", "--", "dev", "--project", ""], args: ["__complete", "--", "dev", "--project", ""] },
])("splits $argv", ({ argv, ...split }) => {
  expect(splitProject(argv)).toEqual(split);
});

it.each([
  { argv: ["dev", "--project"], error: "takes a folder" },
  { argv: ["dev", "--project", "--demo"], error: "takes a folder" },
  { argv: ["dev", "--project=a", "--project=b"], error: "is given twice" },
])("refuses $argv", ({ argv, error }) => {
  expect(() => splitProject(argv)).toThrow(error);
});
