import { defineRoot, singleton } from "lull";
import { observe } from "./observe.ts";
import { plan } from "./plan.ts";
import { watches } from "./watches.ts";

/** Cleans up the Nodes of a unit that was deleted without its finalizer. */
export const leftoversRoot = defineRoot({ kind: singleton("leftovers"), watches, observe, plan });
