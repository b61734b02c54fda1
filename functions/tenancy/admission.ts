import { defineRule, sameJson } from "../../shared/index.ts";
import { Controller } from "./api.ts";
import { boundsOf, specFaults } from "./spec.ts";

export const controllerRule = defineRule({
  kind: Controller,
  on: ["CREATE", "UPDATE"],
  // Every pass checks the same, and says Invalid.
  failOpen: true,
  async validate({ object, old }, read) {
    // A finalizer must be able to come and go on a Controller that was stored with faults.
    const unchanged = old && sameJson(old.spec, object?.spec);
    return { faults: !object || unchanged ? [] : specFaults(object, boundsOf(read)) };
  },
});
