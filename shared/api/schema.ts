import {
  type TArray,
  type TInteger,
  type TObject,
  type TOptional,
  type TProperties,
  type TSchema,
  type TUnsafe,
  Type,
} from "@sinclair/typebox";
import type { Condition } from "../kube/conditions.ts";
import type { Selector } from "../kube/selectors.ts";

/* Schema pieces in the structural form that a CRD needs, which has no `anyOf` of constants and no `patternProperties`. */

type Options = Record<string, unknown>;

/** Gives the schema of a text that is one of these values. */
export function enumOf<const V extends string>(values: readonly V[], options: Options = {}): TUnsafe<V> {
  return Type.Unsafe<V>({ type: "string", enum: values, ...options });
}

/** Gives the schema of a map with any keys. */
export function mapOf<S extends TSchema>(values: S, options: Options = {}): TUnsafe<Record<string, S["static"]>> {
  return Type.Unsafe({ type: "object", additionalProperties: values, ...options });
}

/** Gives the schema of a map of texts, such as labels. */
export function textMap(options: Options = {}): TUnsafe<Record<string, string>> {
  return mapOf(Type.String(), options);
}

/** Gives the schema of an object that the API server stores as it is sent. */
export function openObject<T = Record<string, unknown>>(options: Options = {}): TUnsafe<T> {
  return Type.Unsafe<T>({ type: "object", "x-kubernetes-preserve-unknown-fields": true, ...options });
}

/** Gives the schema of a number or a text, such as a count or a percent. */
export function intOrString(options: Options = {}): TUnsafe<number | string> {
  return Type.Unsafe({
    anyOf: [{ type: "integer" }, { type: "string" }],
    "x-kubernetes-int-or-string": true,
    ...options,
  });
}

/** Gives the schema of a 32-bit integer. */
export function int32(options: Options = {}): TInteger {
  return Type.Integer({ format: "int32", ...options });
}

/** Gives the schema of a label selector. */
export function selectorSchema(options: Options = {}): TUnsafe<Selector> {
  const requirement = Type.Object({
    key: Type.String({ description: "The label's key." }),
    operator: enumOf(["In", "NotIn", "Exists", "DoesNotExist"], { description: "How the label is tested." }),
    values: Type.Optional(
      Type.Array(Type.String(), { description: "At least one value for In and NotIn, and none for the others." }),
    ),
  });
  const properties = {
    matchLabels: textMap({ description: "Labels that an object must all have, with these values." }),
    matchExpressions: Type.Array(requirement, { description: "Tests that an object's labels must all pass." }),
  };
  return Type.Unsafe<Selector>({ type: "object", description: "Selects objects by label.", properties, ...options });
}

const conditionSchema: TUnsafe<Condition> = Type.Unsafe({
  type: "object",
  required: ["type", "status"],
  properties: {
    type: Type.String({ description: "What the condition is about, such as Ready." }),
    status: Type.String({ description: "True, False or Unknown." }),
    reason: Type.String({ description: "Why it has this status, as one word for programs." }),
    message: Type.String({ description: "Why it has this status, and what to do about it." }),
    observedGeneration: Type.Integer({ format: "int64", description: "The metadata.generation that it is about." }),
    lastTransitionTime: Type.String({ format: "date-time", description: "When its status last changed." }),
  },
});

const fightSchema: TObject = optionalFields({
  object: Type.String({ description: "The object that lull writes." }),
  field: Type.String({ description: "The field that does not keep its value." }),
  by: Type.String({ description: "The other party, such as its field manager." }),
  write: Type.String({ description: "A hash of the write." }),
  retryAt: Type.String({ format: "date-time", description: "lull holds the write back until this time." }),
  reportUntil: Type.String({ format: "date-time", description: "Ready has the reason Contested until this time." }),
});

/** What the runtime adds to the status of a root: a default, and the list of its fights. */
export function asRootSchema(schema: TObject): TObject {
  const { status } = schema.properties;
  if (!status) return schema;
  const contested = Type.Array(fightSchema, { description: "The writes that another party undoes." });
  // kstatus calls an object that has no status ready.
  const extended = { ...status, default: { observedGeneration: -1 }, properties: { ...status.properties, contested } };
  return { ...schema, properties: { ...schema.properties, status: extended } };
}

type AllOptional<P extends TProperties> = { [K in keyof P]: TOptional<P[K]> };
type StandardStatus = { observedGeneration: TInteger; conditions: TArray<TUnsafe<Condition>> };

/** Gives the schema of an object in which no field is required. */
export function optionalFields<P extends TProperties>(fields: P, options: Options = {}): TObject<AllOptional<P>> {
  const properties = Object.entries(fields).map(([name, schema]) => [name, Type.Optional(schema)]);
  return Type.Object(Object.fromEntries(properties) as AllOptional<P>, options);
}

/** Gives the schema of a status with these fields, `observedGeneration` and `conditions`. */
export function statusSchema<P extends TProperties>(
  fields: P,
  options: Options = {},
): TObject<AllOptional<P & StandardStatus>> {
  const standard = {
    observedGeneration: Type.Integer({
      format: "int64",
      description: "The metadata.generation that this status is about. It is -1 until lull has seen the object.",
    }),
    conditions: Type.Array(conditionSchema, {
      description: "The object's state, one condition for each type. Ready says whether all is as the spec asks.",
      "x-kubernetes-list-type": "map",
      "x-kubernetes-list-map-keys": ["type"],
    }),
  };
  return optionalFields({ ...fields, ...standard }, options);
}
