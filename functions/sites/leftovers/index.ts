import { defineRoot, type Key, singleton } from "../../../shared/index.ts";
import { observe } from "./observe.ts";
import { plan } from "./plan.ts";

const Leftovers = singleton("leftovers");
export const LEFTOVERS_KEY: Key = { kind: Leftovers.kind, name: Leftovers.kind };

/** Tidies up after a unit that went without its finalizer. */
export const leftoversRoot = defineRoot({ kind: Leftovers, observe, plan });
