import { defineRule } from "../../shared/index.ts";
import { Controller } from "./api.ts";
import { boundsOf, specFaults } from "./spec.ts";

export const controllerRule = defineRule({
  kind: Controller,
  on: ["CREATE", "UPDATE"],
  // Every pass checks the same, and says Invalid.
  failOpen: true,
  validate: async ({ object }, read) => ({ faults: object ? specFaults(object, boundsOf(read)) : [] }),
});
