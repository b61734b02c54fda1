import { defineRoot } from "lull";
import { Hosts } from "./api.ts";
import { observe } from "./observe.ts";
import { plan } from "./plan.ts";
import { watches } from "./watches.ts";

/** Keeps every unit's hosts file in a ConfigMap. */
export const hostsRoot = defineRoot({ kind: Hosts, watches, observe, plan });
