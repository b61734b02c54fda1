import { Secret } from "lull/kinds";
import { testFaults } from "lull/testing";
import { aNamespace, aSource, HOME } from "./fixtures.ts";
import { secretCopier } from "./index.ts";

testFaults({
  name: "copies",
  fn: secretCopier,
  namespaces: [HOME.namespace, "billing", "shop"],
  given: [aNamespace("billing", "finance"), aNamespace("shop", "sales")],
  kinds: [Secret],
  children: [Secret],
  leaks: [Secret],
  steps: [
    { name: "copy", apply: [aSource("team", "one")], leaves: { Secret: 3 }, repeatable: true, overtakable: true },
    { name: "rotate", apply: [aSource("team", "two")], leaves: { Secret: 3 }, overtakable: true },
    { name: "narrow", apply: [aSource("team=sales", "two")], leaves: { Secret: 2 } },
    { name: "unlabel", apply: [aSource("team=sales", "two", "false")], leaves: { Secret: 1 } },
    { name: "label again", apply: [aSource("team=sales", "two")], leaves: { Secret: 2 } },
    { name: "delete", remove: [aSource("team=sales", "two")], leaves: {} },
  ],
});
