import { expect, it } from "vitest";
import { crdFor } from "../../../cli/manifests/crds.ts";
import { objectsOf } from "../../../cli/manifests/install.ts";
import { installOptions } from "../../../cli/manifests/options.ts";
import { functionNamed, functionsIn } from "../../../cli/registry.ts";
import { isApi } from "../../../shared/api/crd.ts";

const apis = functionNamed("sites")
  .roots.map(({ kind }) => kind)
  .filter(isApi);

it.each(apis)("fits the CRD of $kind into half of what a client-side apply can store", (api) => {
  expect(Buffer.byteLength(JSON.stringify(crdFor(api, installOptions())))).toBeLessThan(128 * 1024);
});

it("serves v1alpha1 only with admission", () => {
  const versions = (admission: boolean) =>
    apis.map((api) =>
      crdFor(api, installOptions({ admission }))
        .spec.versions.map(({ name }) => name)
        .sort(),
    );
  expect(versions(true)).toEqual([["v1alpha1", "v1alpha2"], ["v1alpha1", "v1alpha2"], ["v1"]]);
  expect(versions(false)).toEqual([["v1alpha2"], ["v1alpha2"], ["v1"]]);
});

it("lets --no-node-events change the Service of sites, and nothing else", () => {
  const usual = new Set(objectsOf(installOptions({ admission: false })).map((object) => JSON.stringify(object)));
  const changed = objectsOf(installOptions({ admission: false, nodeEvents: false })).filter(
    (object) => !usual.has(JSON.stringify(object)),
  );

  expect(changed.map(({ kind, metadata }) => `${kind} ${metadata.name}`)).toEqual(["Service sites"]);
  expect(changed[0].spec.template.spec.containers[0].env).toContainEqual({ name: "LULL_NODE_EVENTS", value: "false" });
});

it("takes --no-node-events in an install that it means nothing to", () => {
  expect(installOptions({ functions: functionsIn("bundle-state"), nodeEvents: false }).settings).toEqual({});
});
