import { type Changed, type Context, defineFunction, defineRoot } from "lull";
import { metadataOf, Namespace, type NamespacedName, placeOf, Secret } from "lull/kinds";
import { Copy, DOMAIN, SOURCE_NAMESPACES, Source, validate } from "./api.ts";
import { type Observed, observe } from "./observe.ts";
import { cleanUp, plan } from "./plan.ts";

/** A copy that is gone no longer says where it came from, so each Secret of its name that may be a source is asked. */
function sourcesOf({ names }: Changed, { settings }: Context): NamespacedName[] {
  return settings.get(SOURCE_NAMESPACES).flatMap((namespace) => names.map((name) => ({ namespace, name })));
}

const root = defineRoot<Secret, Observed>({
  kind: Source,
  watches: [
    { kind: Copy, toRoots: sourcesOf },
    { kind: Namespace, toRoots: (_, { read }) => read.list(metadataOf(Source), {}, placeOf) },
  ],
  validate,
  observe,
  plan,
  finalizer: { name: `${DOMAIN}/copies`, plan: cleanUp, afterGone: true },
  conditions: ["ResolvedRefs"],
});

export const secretCopier = defineFunction({
  name: "secret-copier",
  roots: [root],
  settings: [SOURCE_NAMESPACES],
  rbac: [
    { kind: Secret, verbs: ["create", "delete"] },
    { kind: Namespace, verbs: ["list"] },
  ],
});
