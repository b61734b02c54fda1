import { execFileSync } from "node:child_process";
import { expect, it } from "vitest";
import { ClusterRole } from "./kinds.ts";
import { kubectlPatch } from "./kubectl.ts";

it("gives a command in which a shell takes every name and value as text", () => {
  const name = "it's $(echo x) `y` * ; z";
  const body = { metadata: { annotations: { note: `${name}\n\u202e` } } };
  const printing = `kubectl() { printf '%s\\n' "$@"; }; ${kubectlPatch(ClusterRole, { name }, body)}`;
  const [verb, object, type, , patch] = execFileSync("sh", ["-c", printing], { encoding: "utf8" }).split("\n");

  expect([verb, object, type]).toEqual(["patch", `clusterroles.rbac.authorization.k8s.io/${name}`, "--type=merge"]);
  expect(JSON.parse(patch)).toEqual(body);
});
