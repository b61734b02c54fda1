import type { Static, TObject } from "@sinclair/typebox";
import type { ValidateFunction } from "ajv";
import type { Kind, Obj } from "../kube/objects.ts";
import { groupBy } from "../util/values.ts";

/** A column of `kubectl get`. */
export interface Column {
  name: string;
  type: "string" | "integer" | "boolean" | "date";
  jsonPath: string;
  priority?: number;
  description?: string;
}

/** A version that is served through the conversion webhook, and never stored. */
export interface OlderVersion {
  version: string;
  schema: TObject;
  columns: Column[];
  toStored(object: Obj): Obj;
  fromStored(object: Obj): Obj;
}

/** What a custom kind's CRD has beyond its names. */
export interface Crd<S extends TObject = TObject> {
  /** The object's fields but `apiVersion`, `kind` and `metadata`. */
  schema: S;
  /** What `kubectl get` shows. The default is Ready, Reason and Age. */
  columns?: Column[];
  shortNames?: string[];
  categories?: string[];
  annotations?: Record<string, string>;
  /** `{ status: {} }` unless given. */
  subresources?: object;
  selectableFields?: string[];
  older?: OlderVersion[];
}

/** A custom kind. Its one schema gives the TypeScript type, the validator and the CRD. */
export interface Api<T = Obj> extends Kind<T> {
  crd: Crd;
}

/** The type of the objects that a schema describes. */
export type ObjectOf<S extends TObject> = Pick<Obj, "apiVersion" | "kind" | "metadata"> & Static<S>;

/** Declares a custom kind. Its one schema gives the CRD, the validator and the TypeScript type. */
export function defineApi<S extends TObject>(kind: Omit<Kind, "type">, crd: Crd<S>): Api<ObjectOf<S>> {
  return { ...kind, crd };
}

export function isApi<T>(kind: Kind<T>): kind is Api<T> {
  return "crd" in kind;
}

/** A root that always exists, has no status, and is stored nowhere. */
export interface Singleton extends Kind {
  singleton: true;
}

/** Declares the kind of a root that always exists and is stored nowhere, for work that belongs to no one object. */
export function singleton(name: string): Singleton {
  return { apiVersion: "lull.dev/v1", kind: name, plural: name, namespaced: false, singleton: true };
}

export function isSingleton(kind: Kind<unknown>): kind is Singleton {
  return "singleton" in kind;
}

/** The column of `kubectl get` that shows whether a root is Ready. */
export const readyColumn: Column = {
  name: "Ready",
  type: "string",
  jsonPath: '.status.conditions[?(@.type=="Ready")].status',
};
/** The column of `kubectl get` that shows the reason of Ready. */
export const reasonColumn: Column = {
  name: "Reason",
  type: "string",
  jsonPath: '.status.conditions[?(@.type=="Ready")].reason',
};
/** The column of `kubectl get` that shows an object's age. */
export const ageColumn: Column = { name: "Age", type: "date", jsonPath: ".metadata.creationTimestamp" };

const MAX_ERRORS = 20;
const validators = new WeakMap<Crd, ValidateFunction>();

/** Lists where a spec breaks its schema, as one can that was stored under another operator's CRD. */
export async function validateSchema({ crd }: Api<unknown>, object: Obj): Promise<string[]> {
  const validate = validators.get(crd) ?? (await compile(crd));
  if (validate(object)) return [];
  // A value that fits no branch of an `anyOf` gives an error for each branch. The first one is enough.
  const errors = groupBy(
    validate.errors ?? [],
    ({ instancePath, params }) => `${instancePath} ${params.missingProperty}`,
  );
  return [...errors.values()]
    .flatMap((same) => same.slice(0, 1))
    .slice(0, MAX_ERRORS)
    .map(({ instancePath, message, params }) => {
      const path = instancePath
        .replace(/\/(\d+)(?=\/|$)/g, "[$1]")
        .replaceAll("/", ".")
        .slice(1);
      if (params.missingProperty) return `${path ? `${path}.` : ""}${params.missingProperty}: is required`;
      return `${path}: ${params.allowedValues ? `must be one of ${params.allowedValues.join(", ")}` : message}`;
    });
}

async function compile(crd: Crd): Promise<ValidateFunction> {
  const { default: Ajv } = await import("ajv");
  const ajv = new Ajv({
    allErrors: true,
    strict: false,
    meta: false,
    validateSchema: false,
    validateFormats: false,
    code: { optimize: false },
  });
  const { properties, required } = crd.schema;
  const validate = ajv.compile({ type: "object", properties: { spec: properties.spec ?? {} }, required });
  validators.set(crd, validate);
  return validate;
}

/** Whether a person means this kind: by its name, its plural or a short name, in any case. */
export function isCalled(kind: Kind<unknown>, word: string): boolean {
  const shortNames = (isApi(kind) && kind.crd.shortNames) || [];
  return [kind.kind.toLowerCase(), kind.plural, ...shortNames].includes(word.toLowerCase());
}
