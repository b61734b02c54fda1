import { Settings } from "lull/schema";
import { expect, it } from "vitest";
import { mayFollow } from "./allow-list.ts";
import { credentialsIn } from "./credentials.ts";

const settings = new Settings({
  LULL_CHART_REPOSITORIES: "https://charts.example/team,oci://registry.example/team",
  LULL_CHART_DOWNLOAD_HOSTS: "files.example, *.cdn.example",
});

it.each([
  ["https://charts.example/team/a-1.0.0%2B1.tgz?signature=a%2Fb", true],
  ["https://files.example/any", true],
  ["https://eu.cdn.example/any", true],
  ["oci://registry.example/team/a", true],
  ["https://charts.example/other/a.tgz", false],
  ["https://charts.example/team/%2e%2e/other/a.tgz", false],
  ["https://charts.example/team/..%2Fother/a.tgz", false],
  ["https://files.example:8443/any", false],
  ["https://files.example@other.example/any", false],
  ["https://notcdn.example/any", false],
  ["file://files.example/a.tgz", false],
])("may follow %s: %s", (url, expected) => {
  expect(mayFollow(new URL(url), settings)).toBe(expected);
});

const base64 = (text: string) => Buffer.from(text).toString("base64");
const read = (data: Record<string, string>, host = "registry.example") =>
  credentialsIn(
    {
      metadata: { name: "login" },
      data: Object.fromEntries(Object.entries(data).map(([key, text]) => [key, base64(text)])),
    },
    host,
  );
const docker = (auths: object) => ({ ".dockerconfigjson": JSON.stringify({ auths }) });

it.each([
  [{ username: "me\r\n", password: "\uFEFFp:é\n" }, undefined],
  [docker({ "other.example": { auth: base64("no:no") }, "registry.example": { auth: base64("me:p:é") } }), undefined],
  [docker({ "https://index.docker.io/v1/": { username: "me", password: "p:é" } }), "docker.io"],
])("reads the login in %j", (data, host) => {
  expect(read(data, host).basic).toBe(`Basic ${base64("me:p:é")}`);
});

it.each([
  [{ username: "me" }, "needs both username and password"],
  [{ "ca.crt": "text" }, "no PEM certificate"],
  [{ ".dockerconfigjson": "{" }, "no login for registry.example"],
  [docker({ "registry.example.other": { auth: "YTpi" } }), "no login for registry.example"],
])("refuses %j", (data, message) => {
  expect(() => read(data)).toThrow(message);
});
