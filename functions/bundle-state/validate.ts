import { validateSelector } from "../../shared/index.ts";
import type { Bundle } from "./api.ts";

export function validate(root: Bundle): string[] {
  return validateSelector(root.spec.selector, "spec.selector");
}
