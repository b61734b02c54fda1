import { clip, groupBy, groupOf, isRecord, type Kind, type Manifest, type Obj } from "../../../shared/index.ts";
import { ReleaseError } from "../failure.ts";

/** An object of a release. If its kind is namespaced, it is in the tenancy's namespace. */
export interface Ref {
  kind: Kind;
  name: string;
}

export interface Item extends Ref {
  body: Manifest;
}

/** What helm made of a chart, in helm's order. */
export interface Render {
  objects: Item[];
  hooks: Item[];
}

export const HOOK = "helm.sh/hook";
const MAX_ERROR_BYTES = 512;
/** Masking anything shorter would garble a message, and hide nothing. */
const MIN_MASKED_LENGTH = 4;

/** The same for every version of a kind, so that a chart that moves to a new one does not prune its own object. */
export function refId({ kind, name }: Ref): string {
  return `${groupOf(kind)}/${kind.kind}/${name}`;
}

export function refText({ kind, name }: Ref): string {
  return `${kind.kind} ${name}`;
}

/** Each object once, as the last of `refs` names it. */
export function uniqueRefs(refs: Ref[]): Ref[] {
  return [...new Map(refs.map(({ kind, name }) => [refId({ kind, name }), { kind, name }])).values()];
}

export function without(refs: Ref[], others: Ref[]): Ref[] {
  const ids = new Set(others.map(refId));
  return refs.filter((ref) => !ids.has(refId(ref)));
}

export function isKind({ kind }: Ref, other: Kind<unknown>): boolean {
  return kind.kind === other.kind && groupOf(kind) === groupOf(other);
}

export function itemOf(kind: Kind, manifest: Manifest, namespace: string): Item {
  const body = { ...manifest, metadata: { ...manifest.metadata, namespace: kind.namespaced ? namespace : undefined } };
  return { kind, name: body.metadata.name, body: isSecret(body) ? withoutStringData(body) : body };
}

export function renderOf(items: Item[]): Render {
  const isHook = ({ body }: Item): boolean => body.metadata.annotations?.[HOOK] !== undefined;
  const objects = items.filter((item) => !isHook(item));
  const [twice] = [...groupBy(objects, refId).values()].find((same) => same.length > 1) ?? [];
  if (twice) throw new ReleaseError("RenderFailed", `the chart makes ${refText(twice)} more than once`);
  return { objects, hooks: items.filter(isHook) };
}

/** The server stores `stringData` as `data`. Applied as the former, no edit of a value would show as drift. */
function withoutStringData(secret: Manifest): Manifest {
  const { stringData, ...rest } = secret;
  if (!isRecord(stringData)) return secret;
  // What is not text stays, for the server to refuse.
  if (!Object.values(stringData).every((value) => value === null || typeof value === "string")) return secret;
  const encoded = Object.entries(stringData).map(([key, text]) => [
    key,
    Buffer.from(`${text ?? ""}`).toString("base64"),
  ]);
  return { ...rest, data: { ...dataOf(secret), ...Object.fromEntries(encoded) } };
}

/** A Secret with the live value for each key that has one. Any other object is as it was. */
export function withLiveValues(item: Item, live: Obj | undefined): Item {
  if (!live || !isSecret(item.body)) return item;
  const rendered = dataOf(item.body);
  const kept = Object.entries(dataOf(live)).filter(([key]) => Object.hasOwn(rendered, key));
  return { ...item, body: { ...item.body, data: { ...rendered, ...Object.fromEntries(kept) } } };
}

/** An error as the status may show it: short, and with no value of these renders' Secrets. */
export function safeError(message: string, renders: (Render | undefined)[]): string {
  const values = renders
    .flatMap((render) => (render ? [...render.objects, ...render.hooks] : []))
    .filter(({ body }) => isSecret(body))
    .flatMap(({ body }) => [...Object.values(dataOf(body)), ...Object.values(dataOf(body, "stringData"))])
    .flatMap((value) => [String(value), Buffer.from(String(value), "base64").toString()])
    .flatMap((value) => [value, value.trim(), JSON.stringify(value).slice(1, -1)])
    .filter((value) => value.length >= MIN_MASKED_LENGTH)
    .sort((a, b) => b.length - a.length);
  return clip(
    values.reduce((text, value) => text.replaceAll(value, "***"), message),
    MAX_ERROR_BYTES,
  );
}

function isSecret({ apiVersion, kind }: Obj): boolean {
  return apiVersion === "v1" && kind === "Secret";
}

function dataOf(secret: Obj, field: "data" | "stringData" = "data"): Record<string, unknown> {
  const data = (secret as Manifest)[field];
  return isRecord(data) ? data : {};
}
