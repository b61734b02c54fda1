import { expect, it } from "vitest";
import { masked } from "./masking.ts";

it.each([
  ["as it is", "correct-horse", 'Invalid value: "correct-horse!"', 'Invalid value: "***!"'],
  ["in upper case", "correct-horse", "bad CORRECT-HORSE", "bad ***"],
  [
    "cut short by Go's parser",
    "correct-horse",
    "cannot unmarshal !!str `correct...`",
    "cannot unmarshal !!str `***...`",
  ],
  ["encoded", "correct-horse", "got Y29ycmVjdC1ob3JzZQ==.", "got ***."],
  ["quoted", 'a"b\\c', 'got "a\\"b\\\\c"', 'got "***"'],
  ["with its lines joined", "one\n  two\n", "failed: one two!", "failed: ***!"],
  ["short, only between quotes", "a1", 'a1a1 is "a1"', 'a1a1 is "***"'],
  ["empty", "", 'name is ""', 'name is ""'],
])("masks a value that is %s", (_, value, text, expected) => {
  expect(masked(text, [value])).toBe(expected);
});
