import { expect, it } from "vitest";
import { isHelm2Chart, withOtherTime } from "./helm2.ts";

it.each([
  ["name: a\n", true],
  ["apiVersion: v1\nname: a\n", true],
  ["name: a\napiVersion: 'v2'\n", false],
  ['{"apiVersion":"v2","name":"a"}', false],
  ["# Later: apiVersion: v2\napiVersion: v1\n", true],
])("tells whether Helm 2 could load %j", (text, expected) => {
  expect(isHelm2Chart({ tree: new Map([["Chart.yaml", Buffer.from(text)]]) })).toBe(expected);
});

it.each([
  ["templates/a.yaml", '{{ now | date "2006" }}', true],
  ["templates/a.yaml", "{{now}}", true],
  ["charts/b/templates/_b.tpl", '{{ date "2006" $.Release.Time }}', true],
  ["templates/a.yaml", "{{ .Release.Time.Seconds }}", true],
  ["templates/a.yaml", 'é now {{ .Values.now }} {{ $now }} {{ "now" }} {{ .known }}', false],
  ["files/a.txt", "{{ now }}", false],
])("moves the clock of %s with %s: %s", (path, text, isMoved) => {
  expect(String(withOtherTime(new Map([[path, Buffer.from(text)]])).get(path)) !== text).toBe(isMoved);
});
