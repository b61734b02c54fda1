import { expect, it } from "vitest";
import {
  CATCH_UP,
  defineSetting,
  LOG_LEVEL,
  namespaceList,
  PORT,
  REQUIRE_TOKEN,
  RUNTIME_SETTINGS,
  Settings,
  SINK,
} from "./settings.ts";

const NAMESPACES = defineSetting("NAMESPACES", "", namespaceList);

it.each([
  { setting: PORT, text: undefined, value: 8080 },
  { setting: PORT, text: "", value: 8080 },
  { setting: PORT, text: " 0\r\n", value: 0 },
  { setting: CATCH_UP, text: undefined, value: 15_000 },
  { setting: CATCH_UP, text: "1h1m30s250ms", value: 3_690_250 },
  { setting: REQUIRE_TOKEN, text: "true", value: true },
  { setting: REQUIRE_TOKEN, text: undefined, value: false },
  { setting: NAMESPACES, text: undefined, value: [] },
  { setting: NAMESPACES, text: "a, b,,", value: ["a", "b"] },
])("reads $setting.name=$text", ({ setting, text, value }) => {
  expect(new Settings({ [setting.name]: text }).get(setting)).toEqual(value);
});

it.each([
  ...["65536", "-1", "80.5", "0x50"].map((text) => ({
    setting: PORT,
    text,
    expected: "a whole number from 0 to 65535",
  })),
  ...["15", "1.5s", "-1s", "1d"].map((text) => ({
    setting: CATCH_UP,
    text,
    expected: "a duration such as 15s or 10m",
  })),
  { setting: SINK, text: "broker:80", expected: "an HTTP URL" },
  { setting: LOG_LEVEL, text: "loud", expected: "one of debug, info, warn, error, silent" },
  { setting: REQUIRE_TOKEN, text: "yes", expected: "one of true, false" },
  { setting: NAMESPACES, text: "a;b", expected: "a namespace name" },
])("refuses $setting.name=$text at the start", ({ setting, text, expected }) => {
  expect(() => new Settings({ [setting.name]: text }, [...RUNTIME_SETTINGS, NAMESPACES])).toThrow(
    `${setting.name}: "${text}" is not ${expected}`,
  );
});
