import { defineApi, defineSetting } from "lull";
import { type Kind, namespacedKind, type Obj } from "lull/kinds";
import {
  ageColumn,
  int32,
  namespaceList,
  type ObjectOf,
  openObject,
  optionalFields,
  parseBoolean,
  reasonColumn,
  selectorSchema,
  statusSchema,
  type TArray,
  type TUnsafe,
  Type,
} from "lull/schema";
import { type ArrayName, MEMBER_KINDS } from "./kinds.ts";

export const MAX_NOT_READY = 50;
export const READINESS_ANNOTATION = "k8splugin.io/readiness";
/** CSRs are cluster-scoped, so only bundles in these namespaces may see them. */
export const CSR_NAMESPACES = defineSetting("BUNDLE_CSR_NAMESPACES", "", namespaceList);
export const SECRET_MEMBERS = defineSetting("LULL_SECRET_MEMBERS", "true", parseBoolean);

/** A member as the status shows it. */
export type Entry = Omit<Obj, "spec">;

function entriesOf({ kind, metadataOnly }: Kind): TArray<TUnsafe<Entry>> {
  const shown = metadataOnly ? "its metadata, but no annotations or data" : "its metadata and status";
  return Type.Array(openObject<Entry>(), { description: `Each member ${kind}, by name, with ${shown}.` });
}

const arrays = Object.fromEntries(MEMBER_KINDS.map(({ array, kind }) => [array, entriesOf(kind)])) as Record<
  ArrayName,
  ReturnType<typeof entriesOf>
>;

const notReady = optionalFields({
  kind: Type.String({ description: "The member's kind." }),
  name: Type.String({ description: "The member's name." }),
  reason: Type.String({ description: "Why it is not ready, as one word, such as RollingOut." }),
  message: Type.String({ description: "Why it is not ready, for people." }),
});

const schema = Type.Object(
  {
    spec: Type.Object({
      selector: selectorSchema({ description: "Selects the members. An empty selector selects everything." }),
    }),
    // Clients of the upstream operator send a status with missing and null fields, so none is required.
    status: Type.Optional(
      statusSchema({
        ready: Type.Boolean({ description: "Whether there is a member, and every member is ready or excused." }),
        resourceCount: int32({ description: "The number of members." }),
        readyCount: int32({ description: "The number of members that are ready or excused." }),
        truncated: Type.Boolean({
          description: "Whether the entries give only names, to keep the status within 1 MiB.",
        }),
        notReady: Type.Array(notReady, {
          maxItems: MAX_NOT_READY,
          description: `The first ${MAX_NOT_READY} members that are not ready, by kind and then name.`,
        }),
        ...arrays,
        otherStatuses: Type.Array(openObject<Entry>(), {
          description: "The members of the kinds in BUNDLE_EXTRA_KINDS.",
        }),
      }),
    ),
  },
  { description: "A ResourceBundleState selects an application's objects by label, and says whether they are ready." },
);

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
