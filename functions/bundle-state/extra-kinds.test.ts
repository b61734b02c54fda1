import { expect, it } from "vitest";
import { EXTRA_KINDS } from "./extra-kinds.ts";

it.each([
  ["persistentvolumeclaims/v1", "v1", "persistentvolumeclaim"],
  [" certificates.cert-manager.io/v1 ,", "cert-manager.io/v1", "certificate"],
  ["networkpolicies.networking.k8s.io/v1", "networking.k8s.io/v1", "networkpolicy"],
  ["services.serving.knative.dev/v1,services.serving.knative.dev/v1", "serving.knative.dev/v1", "service"],
])("reads %j", (text, apiVersion, kind) => {
  expect(EXTRA_KINDS.parse(text)).toMatchObject([{ apiVersion, kind }]);
});

it.each([
  ["persistentvolumeclaims", "is not plural.group/version"],
  ["PersistentVolumeClaim/v1", "is not plural.group/version"],
  ["cronjobs/batch/v1", "is not plural.group/version"],
  ["cronjobs/v1beta1", "is not plural.group/version"],
  ["*.apps/v1", "is not plural.group/version"],
  ["a') OR ('b.c/v1", "is not plural.group/version"],
  ["secrets/v1", "is a member kind already"],
  ["deployments.apps/v1beta2", "is a member kind already"],
  ["as.example.com/v1,as.example.com/v2", "is listed in two versions"],
  [Array.from({ length: 21 }, (_, i) => `k${i}s.example.com/v1`).join(), "more than 20 kinds"],
])("refuses %j", (text, says) => {
  expect(() => EXTRA_KINDS.parse(text)).toThrow(says);
});
