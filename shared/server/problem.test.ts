import fc from "fast-check";
import { expect, it } from "vitest";
import { ApiError } from "../kube/errors.ts";
import { BadRequest, Conflict } from "../util/errors.ts";
import { problemBody, statusFor } from "./problem.ts";

it.each([
  [new BadRequest("no id"), 400],
  [new BadRequest("too many keys", 413), 413],
  [new Conflict("others keep winning"), 409],
  ...[0, 401, 403, 404, 429, 500].map((code) => [new ApiError(code, `the API server's ${code}`), 503]),
  [new TypeError("a bug"), 500],
  [undefined, 500],
])("answers %s with %i", (error, status) => {
  expect(statusFor(error)).toBe(status);
});

it("keeps a short cause whole", () => {
  expect(problemBody(400, "no id")).toBe('{"title":"Bad Request","status":400,"detail":"no id"}');
});

it("is one line of at most 768 bytes that starts with the cause, whatever the text", () => {
  const unit = fc.constantFrom("a", "\n", '"', "\u0000", "é", "😀", "\uD800");
  const property = fc.property(fc.string({ unit, maxLength: 3000, size: "max" }), (text) => {
    const body = problemBody(503, `the cause: ${text}`);
    expect(Buffer.byteLength(body)).toBeLessThanOrEqual(768);
    expect(body).not.toContain("\n");
    expect(JSON.parse(body).detail).toMatch(/^the cause: /);
  });
  fc.assert(property, { seed: 1 });
});
