import {
  ageColumn,
  defineApi,
  defineSetting,
  int32,
  namespacedKind,
  namespaceList,
  type Obj,
  type ObjectOf,
  openObject,
  optionalFields,
  parseBoolean,
  reasonColumn,
  selectorSchema,
  statusSchema,
  Type,
} from "../../shared/index.ts";
import { type ArrayName, MEMBER_KINDS } from "./kinds.ts";

export const MAX_NOT_READY = 50;
export const READINESS_ANNOTATION = "k8splugin.io/readiness";
/** CSRs are cluster-scoped, so only bundles in these namespaces may see them. */
export const CSR_NAMESPACES = defineSetting("BUNDLE_CSR_NAMESPACES", "", namespaceList);
export const SECRET_MEMBERS = defineSetting("LULL_SECRET_MEMBERS", "true", parseBoolean);

/** A member as the status shows it. */
export type Entry = Omit<Obj, "spec">;

const entries = Type.Array(openObject<Entry>());
const arrays = Object.fromEntries(MEMBER_KINDS.map(({ array }) => [array, entries])) as Record<
  ArrayName,
  typeof entries
>;
const text = Type.String();

const schema = Type.Object({
  spec: Type.Object({
    selector: selectorSchema({ description: "Selects the members. An empty selector selects everything." }),
  }),
  // Clients of the upstream operator send a status with missing and null fields, so none is required.
  status: Type.Optional(
    statusSchema({
      ready: Type.Boolean(),
      resourceCount: int32(),
      readyCount: int32(),
      truncated: Type.Boolean(),
      notReady: Type.Array(optionalFields({ kind: text, name: text, reason: text, message: text }), {
        maxItems: MAX_NOT_READY,
      }),
      ...arrays,
      otherStatuses: Type.Array(openObject<Entry>(), {
        description: "The members of the kinds in BUNDLE_EXTRA_KINDS.",
      }),
    }),
  ),
});

export type Bundle = ObjectOf<typeof schema>;
export const Bundle = defineApi(
  namespacedKind("k8splugin.io/v1alpha1", "ResourceBundleState", "resourcebundlestates"),
  {
    schema,
    columns: [
      { name: "Ready", type: "boolean", jsonPath: ".status.ready" },
      { name: "Members", type: "integer", jsonPath: ".status.resourceCount" },
      { name: "Ready-Members", type: "integer", jsonPath: ".status.readyCount" },
      reasonColumn,
      ageColumn,
    ],
  },
);
