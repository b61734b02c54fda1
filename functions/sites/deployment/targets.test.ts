import { expect, it } from "vitest";
import { aGroup, aUnit } from "../testing/objects.ts";
import { stored } from "../testing/world.ts";
import { NO_TARGETS, resolveSites } from "./targets.ts";

const leaving = { deletionTimestamp: "2030-01-01T00:00:00Z" };
const shops = (spec: object, nodeUnits?: string[], reason = "Ready") => ({
  ...aGroup("shops", spec),
  status: { nodeUnits, conditions: [{ type: "Ready", reason }] },
});

it.each([
  { name: "a sound group", group: shops({ selector: {} }, ["east"]), targets: ["east"] },
  { name: "no such group", missing: ["NodeGroup shops does not exist"] },
  { name: "a terminating group", group: stored(shops({}, []), leaving), missing: ["NodeGroup shops is being deleted"] },
  {
    name: "a terminating member",
    group: shops({ selector: {} }, ["east"]),
    unit: stored(aUnit("east"), leaving),
    targets: ["east"],
    missing: ["NodeUnit east is being deleted"],
  },
  {
    name: "a mistyped member",
    group: shops({ nodeUnits: ["east", "wset"] }, ["east"]),
    targets: ["east"],
    missing: ["NodeGroup shops names NodeUnit wset, which does not exist"],
  },
  { name: "an empty group", group: shops({}, []), doubts: ["NodeGroup shops has no members"] },
  {
    name: "a mistyped selector beside a name",
    group: shops({ nodeUnits: ["east"], selector: { matchLabels: { a: "b" } } }, ["east"]),
    targets: ["east"],
    doubts: ["NodeGroup shops has a selector that matches no unit"],
  },
  {
    name: "a mistyped key beside a name",
    group: shops({ nodeUnits: ["east"], autoFindNodeKeys: ["zoen"] }, ["east"]),
    targets: ["east"],
    doubts: ["NodeGroup shops finds no unit by its autoFindNodeKeys"],
  },
  {
    name: "an invalid group",
    group: shops({ selector: { matchLabels: { "a b": "" } } }, ["east"]),
    targets: ["east"],
    doubts: ["NodeGroup shops has an invalid spec"],
  },
  {
    name: "a group that is making a unit",
    group: shops({ selector: {} }, ["east"], "Progressing"),
    targets: ["east"],
    pendingGroups: ["shops"],
  },
  {
    name: "a group whose unit was refused",
    group: shops({ selector: {} }, ["east"], "UnitError"),
    targets: ["east"],
    doubts: ["NodeGroup shops could not write all its units"],
  },
  { name: "a group with no status", group: shops({ selector: {} }), pendingGroups: ["shops"] },
  { name: "a status from before a mend", group: shops({ nodeUnits: ["east"] }, []), pendingGroups: ["shops"] },
])("resolves $name", ({ name: _name, group, unit = aUnit("east"), ...expected }) => {
  expect(resolveSites({ nodeGroups: ["shops"] }, group ? [group] : [], [unit])).toEqual({
    ...NO_TARGETS,
    order: expected.targets ?? [],
    ...expected,
  });
});

it("orders sites as the placement lists them, and a group's by name", () => {
  const units = ["a", "b", "c", "d", "e"].map((name) => aUnit(name));
  const group = (name: string, nodeUnits: string[]) => ({ ...aGroup(name, { nodeUnits }), status: { nodeUnits } });
  const groups = [group("first", ["a"]), group("second", ["e", "d", "b"])];
  const { order } = resolveSites({ nodeUnits: ["d", "c"], nodeGroups: ["second", "first"] }, groups, units);
  expect(order).toEqual(["d", "c", "b", "e", "a"]);
});
