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

export function enumOf<const V extends string>(values: readonly V[], options: Options = {}): TUnsafe<V> {
  return Type.Unsafe<V>({ type: "string", enum: values, ...options });
}

export function mapOf<S extends TSchema>(values: S, options: Options = {}): TUnsafe<Record<string, S["static"]>> {
  return Type.Unsafe({ type: "object", additionalProperties: values, ...options });
}

export function textMap(options: Options = {}): TUnsafe<Record<string, string>> {
  return mapOf(Type.String(), options);
}

/** An object that the API server stores as it is sent. */
export function openObject<T = Record<string, unknown>>(options: Options = {}): TUnsafe<T> {
  return Type.Unsafe<T>({ type: "object", "x-kubernetes-preserve-unknown-fields": true, ...options });
}

export function intOrString(options: Options = {}): TUnsafe<number | string> {
  return Type.Unsafe({
    anyOf: [{ type: "integer" }, { type: "string" }],
    "x-kubernetes-int-or-string": true,
    ...options,
  });
}

export function int32(options: Options = {}): TInteger {
  return Type.Integer({ format: "int32", ...options });
}

export function selectorSchema(options: Options = {}): TUnsafe<Selector> {
  const requirement = Type.Object({
    key: Type.String(),
    operator: enumOf(["In", "NotIn", "Exists", "DoesNotExist"]),
    values: Type.Optional(Type.Array(Type.String())),
  });
  const properties = { matchLabels: textMap(), matchExpressions: Type.Array(requirement) };
  return Type.Unsafe<Selector>({ type: "object", properties, ...options });
}

const conditionSchema: TUnsafe<Condition> = Type.Unsafe({
  type: "object",
  required: ["type", "status"],
  properties: {
    type: Type.String(),
    status: Type.String(),
    reason: Type.String(),
    message: Type.String(),
    observedGeneration: Type.Integer({ format: "int64" }),
    lastTransitionTime: Type.String({ format: "date-time" }),
  },
});

const fightSchema: TObject = optionalFields({
  object: Type.String(),
  field: Type.String(),
  by: Type.String(),
  write: Type.String(),
  retryAt: Type.String({ format: "date-time" }),
  reportUntil: Type.String({ format: "date-time" }),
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

/** An object in which no field is required. */
export function optionalFields<P extends TProperties>(fields: P, options: Options = {}): TObject<AllOptional<P>> {
  const properties = Object.entries(fields).map(([name, schema]) => [name, Type.Optional(schema)]);
  return Type.Object(Object.fromEntries(properties) as AllOptional<P>, options);
}

/** A status with these fields, `observedGeneration` and `conditions`. */
export function statusSchema<P extends TProperties>(fields: P): TObject<AllOptional<P & StandardStatus>> {
  return optionalFields({
    ...fields,
    observedGeneration: Type.Integer({ format: "int64" }),
    conditions: Type.Array(conditionSchema, {
      "x-kubernetes-list-type": "map",
      "x-kubernetes-list-map-keys": ["type"],
    }),
  });
}
