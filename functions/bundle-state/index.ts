import { defineFunction, defineRoot } from "lull";
import { Secret } from "lull/kinds";
import { Bundle, CSR_NAMESPACES, SECRET_MEMBERS } from "./api.ts";
import { EXTRA_KINDS } from "./extra-kinds.ts";
import { ALL_KINDS } from "./kinds.ts";
import { observe } from "./observe.ts";
import { emptyStatus, plan } from "./plan.ts";
import { validate } from "./validate.ts";
import { extraWatches, watches } from "./watches.ts";

const bundle = defineRoot({
  kind: Bundle,
  watches,
  watchesBy: extraWatches,
  conditions: ["ResolvedRefs"],
  validate,
  invalid: { reason: "InvalidSelector", status: emptyStatus },
  admission: false,
  waits: ["MembersNotReady", "NoMembers"],
  observe,
  plan,
  canary: { selector: { matchLabels: { app: "lull-canary" } } },
});

export const bundleState = defineFunction({
  name: "bundle-state",
  roots: [bundle],
  rbac: ALL_KINDS.map((kind) => ({ kind, verbs: ["get", "list"] })),
  settings: [CSR_NAMESPACES, EXTRA_KINDS],
  features: [{ name: "secret-members", setting: SECRET_MEMBERS, kinds: [Secret] }],
  replaces: { name: "ONAP's monitor", programs: /^monitor$/, stop: "delete its Deployment" },
});
