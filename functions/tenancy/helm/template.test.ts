import { expect, it } from "vitest";
import { blamesApiServer } from "./template.ts";

const reading =
  'unable to continue with install: could not get information about the resource Secret "a" in namespace "b"';

it.each([
  ["cluster reachability check failed: kubernetes cluster unreachable: EOF", true],
  ["Kubernetes cluster unreachable: connection refused", true],
  ["could not get apiVersions from Kubernetes: EOF", true],
  [`${reading}: the server has received too many requests and has asked us to try again later`, true],
  [`${reading}: the server was unable to return a response in the time allotted`, true],
  [`${reading}: the server has asked for the client to provide credentials`, true],
  [`${reading}: secrets "a" is forbidden: User "applier" cannot get resource "secrets"`, false],
  [`${reading}: invalid resource name "a/b"`, false],
  ["execution error at (shop/templates/a.yaml:1:3): kubernetes cluster unreachable: too many requests", false],
])("%s: a retry could mend it: %s", (complaint, expected) => {
  expect(blamesApiServer(complaint)).toBe(expected);
});
