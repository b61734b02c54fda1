import { expect, it, vi } from "vitest";
import { parse } from "yaml";
import { plain, show } from "./print.ts";

const UNSAFE = ["\u001b", "\r", "\u007f", "\u0085", "\u009b", "\u202e", "\u2066", "\u200f", "\u2028"];

it.each(UNSAFE)("keeps %j from the terminal in text", (character) => {
  expect(plain(`a${character}b`)).toBe("a b");
});

it.each(["json", "yaml"])("escapes such characters in %s, and loses none", (output) => {
  const result = { texts: [...UNSAFE.map((each) => `é${each}\nb`), "on", "1.20"], [`key${UNSAFE.at(-3)}`]: 1 };
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  show({ output }, result, String);
  const [[printed]] = log.mock.calls;
  log.mockRestore();

  expect(UNSAFE.filter((each) => printed.includes(each))).toEqual([]);
  expect(output === "json" ? JSON.parse(printed) : parse(printed, { version: "1.1" })).toEqual(result);
});

it("lets only lines and colours of a report through", () => {
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  show({}, "\u001b[31mred\u001b[39m\na\u001b[2Jb\u001b[8mc\u202ed\re", String);
  const [[printed]] = log.mock.calls;
  log.mockRestore();

  expect(printed).toBe("\u001b[31mred\u001b[39m\na [2Jb [8mc d e");
});
