import { ensure, notReady, type Plan, type PlanContext } from "lull";
import { ConfigMap } from "lull/kinds";
import type { Banner } from "./api.ts";

export interface Observed {
  root: Banner;
  page?: ConfigMap;
}

/** Decides what to write, and touches nothing. */
export function plan({ root, page }: Observed, { now }: PlanContext): Plan<Banner> {
  const { text, showAt } = root.spec;
  if (showAt && now < new Date(showAt)) {
    // The function sleeps until then, and an alarm wakes it.
    return {
      writes: [],
      status: { conditions: [notReady("Scheduled", `Due at ${showAt}`)] },
      wakeAt: new Date(showAt),
    };
  }
  // This creates or repairs the page, and leaves a stranger's ConfigMap of that name alone.
  return ensure(root, ConfigMap, { data: { text } }, page);
}
