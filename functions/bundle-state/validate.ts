import { validateSelector } from "lull/schema";
import type { Bundle } from "./api.ts";
import { selectorOf } from "./takeover.ts";

export function validate(root: Bundle): string[] {
  return validateSelector(selectorOf(root), "spec.selector");
}
