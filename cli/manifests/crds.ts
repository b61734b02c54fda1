import type { TObject } from "@sinclair/typebox";
import { type Api, type Column, isApi } from "../../shared/api.ts";
import type { FunctionDef } from "../../shared/define.ts";
import { rootKinds } from "../../shared/events/keys.ts";
import { CustomResourceDefinition } from "../../shared/kube/kinds.ts";
import { crdNameOf, groupOf, type Manifest, versionOf } from "../../shared/kube/objects.ts";
import { manifest } from "./manifest.ts";

export function apisOf(fn: FunctionDef): Api<unknown>[] {
  return [...rootKinds(fn).filter(isApi), ...(fn.apis ?? [])];
}

export function crdFor(api: Api<unknown>): Manifest {
  const { schema, columns, shortNames, annotations, subresources = { status: {} }, selectableFields } = api.crd;
  const version = (name: string, fields: TObject, shown: Column[]): object => ({
    name,
    served: true,
    storage: name === versionOf(api),
    subresources: Object.keys(subresources).length > 0 ? subresources : undefined,
    additionalPrinterColumns: shown.length > 0 ? shown : undefined,
    selectableFields: name === versionOf(api) ? selectableFields?.map((jsonPath) => ({ jsonPath })) : undefined,
    schema: { openAPIV3Schema: withTypeMeta(fields) },
  });
  return manifest(
    CustomResourceDefinition,
    { name: crdNameOf(api), annotations },
    {
      spec: {
        group: groupOf(api),
        names: {
          kind: api.kind,
          listKind: `${api.kind}List`,
          plural: api.plural,
          singular: api.kind.toLowerCase(),
          shortNames,
        },
        scope: api.namespaced ? "Namespaced" : "Cluster",
        // Stated, so that a CRD that was made through v1beta1 can be updated in place.
        preserveUnknownFields: false,
        versions: [version(versionOf(api), schema, columns)],
      },
    },
  );
}

function withTypeMeta(schema: TObject): object {
  const typeMeta = { apiVersion: { type: "string" }, kind: { type: "string" }, metadata: { type: "object" } };
  return { ...schema, properties: { ...typeMeta, ...schema.properties } };
}
