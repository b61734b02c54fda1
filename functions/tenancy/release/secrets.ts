import { util } from "lull";
import { type Manifest, type Obj, Secret, sameKind } from "lull/kinds";
import { MIN_MASKED_LENGTH, masked } from "./masking.ts";
import type { Render, Rendered } from "./render.ts";

const MAX_ERROR_BYTES = 512;

/** Moves `stringData` to `data`, as the API server does. Otherwise no edit of a value would show as drift. */
export function withoutStringData(secret: Manifest): Manifest {
  const { stringData, ...rest } = secret;
  if (!sameKind(secret, Secret) || !util.isRecord(stringData)) return secret;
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

/** Makes an error fit for the status: it masks these renders' secret values, and cuts the text short. */
export function safeError(message: string, renders: (Render | undefined)[]): string {
  const values = renders
    .flatMap((render) => (render ? [...render.objects, ...render.hooks] : []))
    .filter(({ body }) => sameKind(body, Secret))
    .flatMap(({ body }) => [...Object.values(dataOf(body)), ...Object.values(dataOf(body, "stringData"))])
    .flatMap((value) => [String(value), Buffer.from(String(value), "base64").toString()])
    .flatMap((value) => [value, value.trim(), JSON.stringify(value).slice(1, -1)])
    .filter((value) => value.length >= MIN_MASKED_LENGTH)
    .sort((a, b) => b.length - a.length);
  return util.clip(
    masked(
      values.reduce((text, value) => text.replaceAll(value, "***"), message),
      secretValuesOf(renders),
    ),
    MAX_ERROR_BYTES,
  );
}

/** Lists the values that these renders took from the Secrets of `valuesFrom`. */
export function secretValuesOf(renders: (Render | undefined)[]): string[] {
  return renders.flatMap((render) => render?.secrets?.values ?? []);
}

/** Masks an error of a render, which has no record yet. Its stack has the message too, and may be logged. */
export function withoutValues(error: unknown, values: string[]): unknown {
  if (!(error instanceof Error) || values.length === 0) return error;
  const message = masked(error.message, values);
  return Object.assign(error, { message, stack: message });
}

function dataOf(secret: Obj, field: "data" | "stringData" = "data"): Record<string, unknown> {
  const data = (secret as Manifest)[field];
  return util.isRecord(data) ? data : {};
}
