import { defineApi } from "../../../shared/api/crd.ts";
import { openObject, optionalFields } from "../../../shared/api/schema.ts";
import { KnativeService, Revision, WIRING_KINDS } from "../../../shared/knative/kinds.ts";
import type { Manifest } from "../../../shared/kube/objects.ts";
import { crdFor } from "../../manifests/crds.ts";
import { installOptions } from "../../manifests/options.ts";

const schema = optionalFields({ spec: openObject(), status: openObject() });

/** Minimal CRDs, which let the API server store Knative's kinds. */
export const KNATIVE_CRDS: Manifest[] = [...WIRING_KINDS, Revision].map((kind) => {
  const shortNames = kind === KnativeService ? ["ksvc"] : undefined;
  return crdFor(defineApi(kind, { schema, columns: [], shortNames }), installOptions());
});
