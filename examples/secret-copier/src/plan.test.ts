import { controllerReference, Secret } from "lull/kinds";
import { Settings } from "lull/schema";
import { stored, testPlan } from "lull/testing";
import { describe, expect, it } from "vitest";
import { FROM, TO, validate } from "./api.ts";
import { cleanUp, plan } from "./plan.ts";

const content = { type: "Opaque", data: { password: "bmV3" } };
const home = { namespace: "shared-secrets", name: "login" };
const source = stored(Secret, { metadata: { ...home, annotations: { [TO]: "team=sales" } }, ...content });
const aSecret = (namespace: string, metadata = {}, fields = {}) =>
  stored(Secret, { metadata: { namespace, name: "login", ...metadata }, ...content, ...fields });
const marks = { labels: { [FROM]: home.namespace } };
const aCopy = (namespace: string, fields = {}) => aSecret(namespace, marks, fields);
const seeing = (namesakes: Secret[], targets = ["shop"]) => ({ source, namesakes, targets });

describe("plan", () =>
  testPlan(plan, [
    { name: "makes a copy", observed: seeing([]), writes: ["create Secret/shop/login"], reason: "Progressing" },
    { name: "writes nothing once settled", observed: seeing([aCopy("shop")]), writes: [], reason: "Ready" },
    {
      name: "corrects a copy's data",
      observed: seeing([aCopy("shop", { data: { password: "b2xk" } })]),
      writes: ["patch Secret/shop/login"],
    },
    {
      name: "replaces a copy of another type",
      observed: seeing([aCopy("shop", { type: "example.com/other" })]),
      writes: ["delete Secret/shop/login"],
    },
    {
      name: "removes only its own copy from a namespace that is not selected",
      observed: seeing([aCopy("shop"), aCopy("billing"), aSecret("lab")]),
      writes: ["delete Secret/billing/login"],
    },
    {
      name: "leaves a stranger's Secret alone, and serves the other namespaces",
      observed: seeing([aSecret("shop"), aCopy("billing")], ["shop", "billing"]),
      writes: [],
      reason: "Conflict",
    },
    {
      name: "leaves a Secret alone that has its marks and another's owner",
      observed: seeing([aSecret("shop", { ...marks, ownerReferences: [controllerReference(aSecret("lab"))] })]),
      writes: [],
      reason: "Conflict",
    },
    {
      name: "keeps the copies if the selector matches nothing",
      observed: seeing([aCopy("shop")], []),
      writes: [],
      reason: "NoNamespaces",
    },
  ]));

describe("cleanUp", () =>
  testPlan(cleanUp, [
    {
      name: "removes the copies",
      observed: seeing([aCopy("shop"), aSecret("lab")]),
      writes: ["delete Secret/shop/login"],
    },
    { name: "ends once they are gone", observed: seeing([aSecret("lab")]), writes: [], finalized: true },
  ]));

it.each([
  { error: "is not in the setting SOURCE_NAMESPACES", secret: aSecret("shop", { annotations: { [TO]: "team" } }) },
  { error: "must select namespaces", secret: aSecret(home.namespace) },
  { error: '"team in" is not key=value', secret: aSecret(home.namespace, { annotations: { [TO]: "team in" } }) },
  { error: "token cannot be copied", secret: { ...source, type: "kubernetes.io/service-account-token" } },
])("refuses a source: $error", ({ error, secret }) => {
  expect(validate(secret, new Settings({}))).toEqual([expect.stringContaining(error)]);
});
