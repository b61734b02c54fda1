import { clip, isRecord, type Manifest, type Obj, Secret, sameKind } from "../../../shared/index.ts";
import type { Render, Rendered } from "./render.ts";

const MAX_ERROR_BYTES = 512;
/** A shorter value is not masked, since that would garble a message and hide nothing. */
const MIN_MASKED_LENGTH = 4;

/** Moves `stringData` to `data`, as the API server does. Otherwise no edit of a value would show as drift. */
export function withoutStringData(secret: Manifest): Manifest {
  const { stringData, ...rest } = secret;
  if (!sameKind(secret, Secret) || !isRecord(stringData)) return secret;
  // A value that is not text stays, so that the API server refuses it.
  if (!Object.values(stringData).every((value) => value === null || typeof value === "string")) return secret;
  const encoded = Object.entries(stringData).map(([key, text]) => [
    key,
    Buffer.from(`${text ?? ""}`).toString("base64"),
  ]);
  return { ...rest, data: { ...dataOf(secret), ...Object.fromEntries(encoded) } };
}

/** Gives a Secret the live value of each key that has one. It leaves any other object as it is. */
export function withLiveValues(item: Rendered, live: Obj | undefined): Rendered {
  if (!live || !sameKind(item.body, Secret)) return item;
  const rendered = dataOf(item.body);
  const kept = Object.entries(dataOf(live)).filter(([key]) => Object.hasOwn(rendered, key));
  return { ...item, body: { ...item.body, data: { ...rendered, ...Object.fromEntries(kept) } } };
}

/** Makes an error fit for the status: it masks the values of these renders' Secrets, and cuts the text short. */
export function safeError(message: string, renders: (Render | undefined)[]): string {
  const values = renders
    .flatMap((render) => (render ? [...render.objects, ...render.hooks] : []))
    .filter(({ body }) => sameKind(body, Secret))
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

function dataOf(secret: Obj, field: "data" | "stringData" = "data"): Record<string, unknown> {
  const data = (secret as Manifest)[field];
  return isRecord(data) ? data : {};
}
