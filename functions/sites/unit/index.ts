import { defineRoot } from "../../../shared/index.ts";
import { nodeInterest } from "../node/view.ts";
import { SUPPORTED } from "../supported.ts";
import { NodeUnit } from "./api.ts";
import { observe } from "./observe.ts";
import { finalize, plan } from "./plan.ts";

export const unitRoot = defineRoot({
  kind: NodeUnit,
  interest: (_, read) => nodeInterest(read),
  observe,
  plan,
  conditions: [SUPPORTED],
  finalizer: "site.superedge.io/nodeunit",
  finalize,
  takesBack: true,
});
