import { defineApi } from "../../../shared/api/crd.ts";
import { openObject, optionalFields } from "../../../shared/api/schema.ts";
import {
  ApiServerSource,
  Broker,
  KnativeService,
  PingSource,
  Revision,
  Trigger,
} from "../../../shared/knative/kinds.ts";
import type { Kind, Manifest } from "../../../shared/kube/objects.ts";
import { crdFor } from "../../manifests/crds.ts";
import { installOptions } from "../../manifests/options.ts";

const schema = optionalFields({ spec: openObject(), status: openObject() });

/** Minimal CRDs, which let the API server store Knative's kinds. */
export const KNATIVE_CRDS: Manifest[] = [ApiServerSource, Broker, PingSource, Trigger, KnativeService, Revision].map(
  (kind: Kind) =>
    crdFor(
      defineApi(kind, { schema, columns: [], shortNames: kind === KnativeService ? ["ksvc"] : undefined }),
      installOptions(),
    ),
);
