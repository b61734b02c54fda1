import { sameKind } from "lull/kinds";
import { Settings } from "lull/schema";
import { expect, it } from "vitest";
import { review } from "../../shared/server/admission/review.ts";
import { webhooksOf } from "../../shared/server/admission/webhooks.ts";
import { HASH_LABEL, MachineDeployment } from "./api.ts";
import { machineDeployment } from "./index.ts";
import { aDeployment, aTemplate } from "./testing/builders.ts";
import { validateDeployment } from "./validate.ts";

const rolling = (rollingUpdate: object, type?: string) => ({ strategy: { type, rollingUpdate } });
const ROLLING = "spec.strategy.rollingUpdate";

it.each([
  [{}, []],
  [rolling({ maxSurge: "200%", maxUnavailable: "100%" }), []],
  [rolling({ maxSurge: 0 }, "Recreate"), []],
  [{ template: { metadata: { labels: { pool: "md" }, annotations: null }, spec: null } }, []],
  [{ selector: {} }, ["spec.selector"]],
  [{ selector: { matchExpressions: [{ key: "pool", operator: "In" }] } }, ["spec.selector.matchExpressions[0].values"]],
  [{ selector: { matchExpressions: [{ key: HASH_LABEL, operator: "DoesNotExist" }] } }, ["spec.selector"]],
  [{ selector: { matchLabels: { constructor: "x" } } }, ["spec.template.metadata.labels"]],
  [{ template: {} }, ["spec.template.metadata.labels"]],
  [{ template: aTemplate(1, { rack: 7 }) }, ["spec.template.metadata.labels"]],
  [{ template: aTemplate(1, { "a b": "c" }) }, ["spec.template.metadata.labels"]],
  [{ template: { metadata: [], spec: "big" } }, ["spec.template.metadata", "spec.template.spec"]],
  [{ minReadySeconds: 30, progressDeadlineSeconds: 30 }, []],
  [rolling({ maxSurge: -1, maxUnavailable: "five" }), [`${ROLLING}.maxSurge`, `${ROLLING}.maxUnavailable`]],
  [rolling({ maxSurge: "5", maxUnavailable: "150" }, ""), []],
  [rolling({ maxUnavailable: "101%" }), [`${ROLLING}.maxUnavailable`]],
  [rolling({ maxSurge: "0%" }), [`${ROLLING}.maxUnavailable`]],
])("%j has errors at %j", (spec, paths) => {
  expect(validateDeployment(aDeployment(spec)).map((error) => error.split(":")[0])).toEqual(paths);
});

it("admits a change to the metadata of an invalid object that is already stored", async () => {
  const hooks = webhooksOf([machineDeployment]).filter(({ kind }) => sameKind(kind, MachineDeployment));
  const old = aDeployment({ selector: {} });
  const object = { ...old, metadata: { ...old.metadata, finalizers: [] } };
  expect((await review(hooks, { operation: "UPDATE", object, oldObject: old }, {})).allowed).toBe(true);
  expect((await review(hooks, { operation: "CREATE", object }, { settings: new Settings({}) })).status.message).toMatch(
    /^spec.selector: [^;]*$/,
  );
});
