import { defineRoot } from "../../../shared/index.ts";
import { Hosts } from "./api.ts";
import { interest, observe } from "./observe.ts";
import { plan } from "./plan.ts";

export const hostsRoot = defineRoot({ kind: Hosts, interest, observe, plan });
