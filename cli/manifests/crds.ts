import type { TObject } from "@sinclair/typebox";
import { type Api, ageColumn, type Column, readyColumn, reasonColumn } from "../../shared/api/crd.ts";
import { asRootSchema } from "../../shared/api/schema.ts";
import { CustomResourceDefinition } from "../../shared/kube/kinds.ts";
import { crdNameOf, groupOf, type Manifest, versionOf } from "../../shared/kube/objects.ts";
import { manifest } from "./manifest.ts";
import type { InstallOptions } from "./options.ts";
import { caInjection } from "./tls.ts";
import { clientConfig } from "./webhooks.ts";

/** Deleting a CRD deletes its objects, and with Machines go the users' servers. */
const NEVER_PRUNE = {
  "argocd.argoproj.io/sync-options": "Prune=false,Delete=false",
  "kustomize.toolkit.fluxcd.io/prune": "disabled",
};

/** Older versions are served only if the install has an admission server to convert them. */
export function crdFor(api: Api<unknown>, options: InstallOptions, isRoot = false): Manifest {
  const older = (options.admission && api.crd.older) || [];
  const webhook = { conversionReviewVersions: ["v1"], clientConfig: clientConfig("/convert", options) };
  const {
    schema,
    columns = [readyColumn, reasonColumn, ageColumn],
    shortNames,
    annotations,
    subresources = { status: {} },
    selectableFields,
  } = api.crd;
  const version = (name: string, fields: TObject, shown: Column[]): object => ({
    name,
    served: true,
    storage: name === versionOf(api),
    subresources: Object.keys(subresources).length > 0 ? subresources : undefined,
    additionalPrinterColumns: shown.length > 0 ? shown : undefined,
    selectableFields: name === versionOf(api) ? selectableFields?.map((jsonPath) => ({ jsonPath })) : undefined,
    schema: { openAPIV3Schema: withTypeMeta(described(api, isRoot ? asRootSchema(fields) : fields)) },
  });
  return manifest(
    CustomResourceDefinition,
    {
      name: crdNameOf(api),
      annotations: { ...annotations, ...NEVER_PRUNE, ...(older.length > 0 && caInjection(options)) },
    },
    {
      spec: {
        group: groupOf(api),
        names: {
          kind: api.kind,
          listKind: `${api.kind}List`,
          plural: api.plural,
          singular: api.kind.toLowerCase(),
          shortNames,
          categories: [...(api.crd.categories ?? []), "lull"],
        },
        scope: api.namespaced ? "Namespaced" : "Cluster",
        // This default is stated, so that a CRD that was made through v1beta1 can be updated in place.
        preserveUnknownFields: false,
        versions: [
          version(versionOf(api), schema, columns),
          ...older.map((each) => version(each.version, each.schema, each.columns)),
        ],
        conversion: older.length > 0 ? { strategy: "Webhook", webhook } : undefined,
      },
    },
  );
}

/** Gives `spec` and `status` a description, unless they have their own. */
function described({ kind }: Api<unknown>, schema: TObject): TObject {
  const { spec, status } = schema.properties;
  const properties = {
    ...schema.properties,
    ...(spec && { spec: { description: `The desired state of the ${kind}.`, ...spec } }),
    ...(status && { status: { description: `The state of the ${kind}, as it was last observed.`, ...status } }),
  };
  return { ...schema, properties };
}

function withTypeMeta(schema: TObject): object {
  const typeMeta = { apiVersion: { type: "string" }, kind: { type: "string" }, metadata: { type: "object" } };
  return { ...schema, properties: { ...typeMeta, ...schema.properties } };
}
