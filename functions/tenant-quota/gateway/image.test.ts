import { conditionOf } from "lull/kinds";
import { expect, it } from "vitest";
import { orphaned, outline, readyOf, restored } from "../testing/builders.ts";
import { aGateway, childrenFor, planned, runningFor } from "../testing/gateways.ts";
import { imageIn, imageText, resolveImage, vulnerabilityOf } from "./image.ts";
import { withValuesInUse } from "./in-use.ts";

const UPSTREAM = "registry.k8s.io/ingress-nginx/controller";
const KUBEGEMS = "kubegems/ingress-nginx-controller";
const OLD = `${KUBEGEMS}:v1.3.0`;
const LAST = expect.stringMatching(/^registry\.k8s\.io\/ingress-nginx\/controller:v1\.15\.1@sha256:[0-9a-f]{64}$/);

it.each([
  [undefined, undefined, LAST],
  [{ repository: KUBEGEMS }, undefined, OLD],
  [{ repository: "mirror.example:5000/nginx" }, undefined, "mirror.example:5000/nginx:v1.15.1"],
  [{ tag: "v1.14.5" }, undefined, `${UPSTREAM}:v1.14.5`],
  [undefined, OLD, OLD],
  [undefined, "mirror.example:5000/nginx:v1.9.0@sha256:ab", "mirror.example:5000/nginx:v1.9.0@sha256:ab"],
  [{ tag: "v1.3.1" }, OLD, `${KUBEGEMS}:v1.3.1`],
  [{ repository: KUBEGEMS }, `docker.io/${KUBEGEMS}:v1.2.0`, `${KUBEGEMS}:v1.2.0`],
  [{ repository: UPSTREAM }, OLD, LAST],
])("resolves %j with %s in use", (given, inUse, image) => {
  expect(imageText(resolveImage(given, inUse))).toEqual(image);
});

it.each([
  ...["0.49.3", "v1.3.0", "v1.12.8", "v1.13.8", "v1.14.4", "v1.15.0", "v1.3.0-custom"].map((tag) => [tag, true]),
  ...["v1.13.9", "v1.14.5", "v1.15.1", "v1.15.1@sha256:ab", "v1.16.0", "2026.7.20", "latest"].map((tag) => [
    tag,
    false,
  ]),
])("takes %s for vulnerable: %s", (tag, verdict) => {
  expect(vulnerabilityOf(`${UPSTREAM}:${tag}`) !== undefined).toBe(verdict);
});

const old = runningFor(aGateway({ image: { repository: KUBEGEMS } }));
const plannedOver = (root, seen) => planned({ root: withValuesInUse(root, [], seen), seen });

it("keeps the image of a stored gateway that names none, and warns of it while it stays Ready", () => {
  const result = plannedOver(aGateway(), old);

  expect([result.writes, result.status.image, readyOf(result).status]).toEqual([[], OLD, "True"]);
  expect(conditionOf(result, "VulnerableImage").message).toContain(`repository: ${UPSTREAM}, tag: v1.15.1`);
});

it("takes a restored Deployment back with its image", () => {
  const seen = Object.fromEntries(Object.entries(old).map(([field, child]) => [field, orphaned(child)]));
  const paths = plannedOver(restored(aGateway()), seen).writes.flatMap(({ body }) => body.map(({ path }) => path));
  expect(new Set(paths)).toEqual(new Set(["/metadata/ownerReferences"]));
});

it("undoes a change of the Deployment's image", () => {
  const root = { ...aGateway(), status: { image: `${UPSTREAM}:v1.15.1` } };
  const [{ body }] = plannedOver(root, old).writes;
  expect(imageIn({ spec: body[0].value })).toBe(`${UPSTREAM}:v1.15.1`);
});

it("writes nothing for an image whose repository is not allowed", () => {
  const result = planned({ verdicts: { refused: ["spec.image.repository: not listed"], tolerated: [] } });
  expect([result.writes, readyOf(result)]).toMatchObject([[], { reason: "InvalidSpec", stalled: true }]);
});

it("lets only an old release escalate its privileges", () => {
  const escalates = ({ deployment }) =>
    deployment.spec.template.spec.containers[0].securityContext.allowPrivilegeEscalation;
  expect([old, childrenFor(aGateway())].map(escalates)).toEqual([true, false]);
});

it.each([
  ["leaves the Pods of a recent release that an earlier lull started", {}, []],
  ["tightens them once the spec restarts them", { pullPolicy: "Always" }, ["patch Deployment kubegems-gateway/edge"]],
])("%s", (_, change, writes) => {
  const seen = structuredClone(old);
  seen.deployment.spec.template.spec.containers[0].image = `${UPSTREAM}:v1.15.1`;
  const result = plannedOver(aGateway({ image: { repository: UPSTREAM, tag: "v1.15.1", ...change } }), seen);

  expect(outline(result.writes)).toEqual(writes);
  expect(JSON.stringify(result.writes).includes("RuntimeDefault")).toBe(writes.length > 0);
  expect(conditionOf(result, "VulnerableImage")).toBeUndefined();
});
