import { defineFunction, defineRoot } from "lull";
import { ConfigMap } from "lull/kinds";
import { Banner } from "./api.ts";
import { type Observed, plan } from "./plan.ts";

const root = defineRoot<Banner, Observed>({
  kind: Banner,
  // This gives the watch, the event filter and the RBAC for the pages.
  owns: [ConfigMap],
  // An error here becomes Ready=False.
  validate: ({ spec }) => (spec.text.trim() ? [] : ["spec.text: must not be blank"]),
  // Without this line an admission server refuses such a Banner too, but its two pods never sleep.
  admission: false,
  // This reads, and decides nothing.
  observe: async (root, { read }) => ({ root, page: await read.get(ConfigMap, root.metadata) }),
  plan,
  // `lull doctor --probe` sends a Banner with this spec through the install.
  canary: { text: "probe" },
});

export const pages = defineFunction({ name: "banner", roots: [root] });
