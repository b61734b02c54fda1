/* `lull/schema`: what describes and checks users' input, in a spec, a setting or an admission policy. */

export {
  /** The TypeScript type of a schema. */
  type Static,
  /** The type of an array's schema. */
  type TArray,
  /** The type of a string's schema. */
  type TString,
  /** The type of a schema that is written by hand, such as `enumOf` gives. */
  type TUnsafe,
  /** TypeBox's builder of JSON Schemas, as in `Type.Object({ text: Type.String() })`. */
  Type,
} from "@sinclair/typebox";
export {
  type Api,
  ageColumn,
  type Column,
  type Crd,
  type ObjectOf,
  type OlderVersion,
  readyColumn,
  reasonColumn,
  validateSchema,
} from "./api/crd.ts";
export { type AdmissionPolicy, callerMay, unchanged, userOf } from "./api/policy.ts";
export { isProtectedNamespace, PROTECTED_NAMESPACES } from "./api/protected.ts";
export {
  enumOf,
  int32,
  intOrString,
  mapOf,
  openObject,
  optionalFields,
  selectorSchema,
  statusSchema,
  textMap,
} from "./api/schema.ts";
export {
  listOf,
  NODE_EVENTS,
  namespaceList,
  oneOf,
  parseBoolean,
  parseDuration,
  RESTORE_WAIT,
  type Setting,
  Settings,
  textThat,
} from "./api/settings.ts";
export { rolloutSchema, turnsSchema, validateRollout } from "./api/staging.ts";
export { isCidr, isDnsLabel, isDnsSubdomain, isLabelKey, isLabelValue, validateText } from "./kube/names.ts";
export { parseSelector } from "./kube/parse-selector.ts";
export { validateQuantity } from "./kube/quantity.ts";
export { validateLabels, validateSelector } from "./kube/selectors.ts";
