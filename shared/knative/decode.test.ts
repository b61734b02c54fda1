import { expect, it } from "vitest";
import { decodeEvent } from "./decode.ts";

const context = { specversion: "1.0", id: "1", source: "test", type: "greeting", kind: "Pod", namespace: "" };
const binary = (attributes: object, body = '{"a":"é"}') =>
  decodeEvent(
    Object.fromEntries(Object.entries({ ...context, ...attributes }).map(([name, value]) => [`ce-${name}`, value])),
    Buffer.from(body),
  );
const document = (text: string, type = "application/cloudevents+json; charset=utf-8") =>
  decodeEvent({ "content-type": type }, Buffer.from(text));
const structured = (fields: object) => document(JSON.stringify({ ...context, ...fields }));

it.each([
  { name: "binary mode", decode: () => binary({}) },
  { name: "a body from a file with a BOM and CRLF", decode: () => binary({}, '\uFEFF{\r\n"a":"é"}\r\n') },
  { name: "structured mode", decode: () => structured({ data: { a: "é" } }) },
  { name: "base64 data", decode: () => structured({ data_base64: Buffer.from('{"a":"é"}').toString("base64") }) },
])("reads the same event from $name", ({ decode }) => {
  expect(decode()).toEqual({ id: "1", type: "greeting", attributes: context, data: { a: "é" } });
});

it("needs no data", () => {
  expect([binary({}, "").data, structured({}).data]).toEqual([undefined, undefined]);
});

it("cuts a long id, which goes into every log line", () => {
  expect(binary({ id: "x".repeat(5000) }).id).toHaveLength(128);
});

it.each([
  ...["specversion", "id", "source", "type"].flatMap((name) => [
    { cause: `the header ce-${name} is missing`, decode: () => binary({ [name]: "" }) },
    { cause: `"${name}" is missing`, decode: () => structured({ [name]: undefined }) },
  ]),
  { cause: "specversion must be 1.0", decode: () => binary({ specversion: "0.3" }) },
  { cause: "time must match format", decode: () => binary({ time: "noon" }) },
  { cause: "id must be string", decode: () => structured({ id: 7 }) },
  { cause: "invalid extension name", decode: () => structured({ "Not-Lower": "x" }) },
  { cause: "the event's data is not valid JSON", decode: () => binary({}, "{") },
  { cause: "the event is not valid JSON", decode: () => document("") },
  { cause: "the body is not a JSON object", decode: () => document("[]") },
  { cause: "batched CloudEvents", decode: () => document("[]", "application/cloudevents-batch+json") },
])("answers 400: $cause", ({ cause, decode }) => {
  expect(decode).toThrow(expect.objectContaining({ status: 400, message: expect.stringContaining(cause) }));
});

it("does not quote broken data, which may be a Secret's", () => {
  expect(() => binary({}, '{"password": hunter2}')).toThrow(/^the event's data is not valid JSON$/);
});
