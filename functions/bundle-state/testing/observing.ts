import { type Obj, sameKind } from "lull/kinds";
import { ALL_KINDS } from "../kinds.ts";
import { type Observed, shrink } from "../observe.ts";
import { aBundle } from "./builders.ts";

/** What `observe` makes of these listed objects. */
export function observing(members: Obj[], root = aBundle("shop", undefined, { generation: 1 })): Observed {
  return {
    root,
    members: members.map((each) => shrink(each, ALL_KINDS.find((kind) => sameKind(kind, each)) ?? each)),
  };
}
