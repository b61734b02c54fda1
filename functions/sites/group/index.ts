import { defineRoot } from "../../../shared/index.ts";
import { nodeInterest } from "../node/view.ts";
import { SUPPORTED } from "../supported.ts";
import { NodeGroup } from "./api.ts";
import { autoKeysOf } from "./auto.ts";
import { observe } from "./observe.ts";
import { finalize, plan } from "./plan.ts";

export const groupRoot = defineRoot({
  kind: NodeGroup,
  interest: (root, read) => (autoKeysOf(root).length > 0 ? nodeInterest(read) : []),
  observe,
  plan,
  conditions: [SUPPORTED],
  finalizer: "site.superedge.io/finalizer",
  finalize,
  takesBack: true,
});
