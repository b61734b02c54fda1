import fc from "fast-check";
import { nameOf } from "lull/kinds";
import { expect, it } from "vitest";
import { mergePatch } from "../../../shared/util/json.ts";
import { runs } from "../../../test/support/seeded.ts";
import { groupRoot } from "../group/index.ts";
import { aGroup, aNode, anEDeployment, aUnit } from "../testing/objects.ts";
import { appliedByLull, roundOf, stored } from "../testing/world.ts";
import { deploymentRoot } from "./index.ts";

/* An EDeployment runs at u1 and u2 by name, at u3 and u4 through one group, and at u5 through another's selector. */
const UNITS = ["u1", "u2", "u3", "u4", "u5"];
const mistyped = (names: string[], slip: string) => names.map((name) => (name === slip ? `${name}x` : name));

const SLIPS = [
  ...UNITS.slice(0, 4).flatMap((unit) => [`mistype ${unit}`, `delete ${unit}`]),
  ...["named", "chosen"].flatMap((group) => [`mistype ${group}`, `delete ${group}`, `empty ${group}`]),
  "mistype selector",
  "drop placement",
  "empty placement",
  "drop replicas",
  "mistype override",
];
const unit = fc.constantFrom(...UNITS);
const step = fc.oneof(
  fc.record({ does: fc.constant("slip"), slip: fc.constantFrom(...SLIPS) }),
  fc.record({ does: fc.constant("mend") }),
  fc.record({ does: fc.constant("give up"), unit: fc.constantFrom("u2", "u4") }),
  fc.record({ does: fc.constant("copy"), unit, to: fc.constantFrom("debug", "u9") }),
  fc.record({ does: fc.constant("unmark"), unit, field: fc.constantFrom("labels", "annotations") }),
  fc.record({ does: fc.constant("run groups") }),
  fc.record({ does: fc.constant("run"), diesBeforeStatus: fc.boolean() }),
);

class Shops {
  readonly givenUp = new Set<string>();
  readonly deployments = new Map();
  readonly deleted: string[] = [];
  readonly #statuses = new Map();
  slip = "";

  #names(names: string[]) {
    return mistyped(
      names.filter((name) => !this.givenUp.has(name)),
      this.slip.replace("mistype ", ""),
    );
  }

  #existing(objects) {
    return objects
      .filter((each) => this.slip !== `delete ${nameOf(each)}`)
      .map((each) => ({ ...stored(each), status: this.#statuses.get(nameOf(each)) }));
  }

  get #units() {
    return this.#existing(UNITS.map((name) => aUnit(name, {}, { name })));
  }

  get #groups() {
    const specs = {
      named: { nodeUnits: this.#names(["u3", "u4"]) },
      chosen: { selector: { matchLabels: { name: this.slip === "mistype selector" ? "5u" : "u5" } } },
    };
    return this.#existing(
      Object.entries(specs).map(([name, spec]) => aGroup(name, this.slip === `empty ${name}` ? {} : spec)),
    );
  }

  get #root() {
    const placement = { nodeUnits: this.#names(["u1", "u2"]), nodeGroups: this.#names(["named", "chosen"]) };
    const web = anEDeployment("web", {
      ...(this.slip !== "drop replicas" && { replicas: 3 }),
      overrides: [{ targets: [this.slip === "mistype override" ? "1u" : "u1"], replicas: 5 }],
      ...(this.slip !== "drop placement" && { placement: this.slip === "empty placement" ? {} : placement }),
    });
    return this.#existing([mergePatch(web, { spec: { template: { spec: { nodeSelector: { os: "linux" } } } } })])[0];
  }

  async runGroups() {
    for (const root of this.#groups) {
      const { nodeUnits } = (await roundOf(groupRoot, root, this.#units)).status;
      this.#statuses.set(nameOf(root), { nodeUnits });
    }
  }

  async run(diesBeforeStatus = false) {
    const node = aNode("node", { os: "linux" });
    const objects = [node, ...this.#units, ...this.#groups, ...this.deployments.values()];
    const planned = await roundOf(deploymentRoot, this.#root, objects);
    for (const { op, at, body } of planned.writes) {
      if (op === "apply") this.deployments.set(at.name, stored(appliedByLull(body)));
      if (op === "patch") this.deployments.set(at.name, mergePatch(this.deployments.get(at.name), body));
      if (op === "delete" && this.deployments.delete(at.name)) this.deleted.push(at.name);
    }
    if (!diesBeforeStatus) this.#statuses.set("web", planned.status);
  }

  /** As the API server stores a copy: the owner reference stays, and the fields are its maker's. */
  copy(unit: string, to: string) {
    const original = this.deployments.get(`web-${unit}`);
    if (!original) return;
    const copy = JSON.parse(JSON.stringify(original).replaceAll(unit, to));
    this.deployments.set(nameOf(copy), mergePatch(copy, { metadata: { managedFields: null } }));
  }

  unmark(unit: string, field: string) {
    const child = this.deployments.get(`web-${unit}`);
    if (child) this.deployments.set(nameOf(child), mergePatch(child, { metadata: { [field]: null } }));
  }
}

it("deletes exactly the children that the spec gave up, and shrinks none, whatever the slips", async () => {
  let deletes = 0;
  const property = fc.asyncProperty(fc.array(step, { maxLength: 40, size: "max" }), async (steps) => {
    const shops = new Shops();
    await shops.runGroups();
    await shops.run();

    for (const step of steps) {
      if (step.does === "slip") shops.slip = step.slip;
      if (step.does === "mend") shops.slip = "";
      if (step.does === "give up") shops.givenUp.add(step.unit);
      if (step.does === "copy") shops.copy(step.unit, step.to);
      if (step.does === "unmark") shops.unmark(step.unit, step.field);
      if (step.does === "run groups") await shops.runGroups();
      if (step.does === "run") await shops.run(step.diesBeforeStatus);
      const wanted = UNITS.filter((name) => !shops.givenUp.has(name));
      expect(wanted.map((name) => shops.deployments.get(`web-${name}`)?.spec.replicas)).toEqual(
        wanted.map((name) => (name === "u1" ? 5 : 3)),
      );
    }
    shops.slip = "";
    await shops.runGroups();
    await shops.run();

    // A dropped placement leaves the nodeSelector, whose child goes when the placement returns.
    const deleted = new Set(shops.deleted.filter((name) => name !== "web-node"));
    expect(deleted).toEqual(new Set([...shops.givenUp].map((name) => `web-${name}`)));
    deletes += deleted.size;
  });

  await fc.assert(property, { seed: 13, numRuns: runs(40, 1000) });
  expect(deletes).toBeGreaterThan(runs(40, 1000) / 2);
});
