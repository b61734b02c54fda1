import { expect, it } from "vitest";
import { ApiError, isRefusal } from "./errors.ts";

const RBAC = 'pods is forbidden: User "someone" cannot create resource "pods" in API group "" in the namespace "a"';
const NO_IMPERSONATION = 'users "a" is forbidden: User "lull" cannot impersonate resource "users" in API group ""';
const ESCALATION = 'user "lull" (groups=[]) is attempting to grant RBAC permissions not currently held';

it.each([
  [403, 'pods "a" is forbidden: exceeded quota: small'],
  [403, "unable to create new content in namespace a because it is being terminated"],
  [409, 'admission webhook "policy.example.com" denied the request: taken'],
  [422, 'Pod "a" is invalid: spec.containers: Required value'],
  [413, "Request entity too large: limit is 3145728"],
  [500, "etcdserver: request is too large"],
  [500, "failed to create typed patch object (a/b; /v1, Kind=Pod): .spec.typo: field not declared in schema"],
])("takes %i %j for a verdict on the write", (code, message) => {
  const error = new ApiError(code, message);

  expect([isRefusal(error, false), isRefusal(error, true)]).toEqual([true, true]);
});

it.each([
  [0, "connect ECONNREFUSED"],
  [401, "Unauthorized"],
  [403, NO_IMPERSONATION],
  [404, 'pods "a" not found'],
  [409, "the object has been modified"],
  [429, "Too many requests"],
  [504, "Timeout"],
])("leaves %i %j to another try", (code, message) => {
  const error = new ApiError(code, message);

  expect([isRefusal(error, false), isRefusal(error, true)]).toEqual([false, false]);
});

it.each([RBAC, ESCALATION])("takes a missing right for a verdict only on an impersonated user: %s", (message) => {
  const error = new ApiError(403, message);

  expect([isRefusal(error, false), isRefusal(error, true)]).toEqual([false, true]);
});

it("takes a broken webhook for a verdict only on an impersonated user's write", () => {
  const error = new ApiError(500, 'failed calling webhook "policy.example.com": connection refused');

  expect([isRefusal(error, false), isRefusal(error, true)]).toEqual([false, true]);
});
