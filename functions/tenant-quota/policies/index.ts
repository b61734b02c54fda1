import type { AdmissionPolicy, Settings } from "lull/schema";
import { gatewayPolicies } from "../gateway/policies.ts";
import { fencePolicies } from "./fences.ts";
import { childMarks, namespaceMarks } from "./marks.ts";
import { selfServicePolicies } from "./self-service.ts";

export function policies(settings: Settings): AdmissionPolicy[] {
  return [
    namespaceMarks,
    childMarks,
    ...selfServicePolicies(settings),
    ...fencePolicies(settings),
    ...gatewayPolicies(settings),
  ];
}
