import { defineFunction, defineRoot, type Interest, type Reader } from "../../shared/index.ts";
import { Bundle, CSR_NAMESPACES } from "./api.ts";
import { ALL_KINDS } from "./kinds.ts";
import { toRoots } from "./members.ts";
import { kindsFor, observe } from "./observe.ts";
import { plan } from "./plan.ts";

function interest(root: Bundle, read: Reader): Interest[] {
  return kindsFor(root, read).map((kind) => ({ kind, namespace: root.metadata.namespace }));
}

export const bundleState = defineFunction({
  name: "bundle-state",
  roots: [defineRoot({ kind: Bundle, interest, observe, plan })],
  members: [{ kinds: ALL_KINDS, toRoots }],
  rights: ALL_KINDS.map((kind) => ({ kind, verbs: ["get", "list"] })),
  settings: [CSR_NAMESPACES],
  canary: { kind: Bundle, spec: { selector: { matchLabels: { app: "lull-canary" } } } },
  replaces: { name: "ONAP's monitor", programs: /^monitor$/, stop: "delete its Deployment" },
});
