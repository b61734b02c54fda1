import { inSequence, runtime, util, type Write } from "lull";
import { isTerminating, type Obj, sameKind } from "lull/kinds";
import type { Settings } from "lull/schema";
import { ensureBindings } from "../access/bindings.ts";
import { TENANT_ACCESS } from "../access/feature.ts";
import type { Tenant } from "../tenant/api.ts";
import { childrenAmong } from "./children.ts";
import { ensureMetadata } from "./metadata.ts";
import type { Observed } from "./observe.ts";

/* An Environment's namespace gets two things from the Tenant: its `namespaceMetadata`, and its people's access. */

/** Gives a hash of both, by which a change to a Tenant finds the Environments that lack it. */
export function tenantHashOf({ spec }: Tenant, settings: Settings): string | undefined {
  const people = settings.get(TENANT_ACCESS) ? [spec?.admin ?? [], spec?.members ?? []] : undefined;
  const metadata = spec?.namespaceMetadata;
  return people || metadata ? util.sha256(util.canonicalJson({ people, metadata })).slice(0, 16) : undefined;
}

/**
 * Plans both for the claimed namespaces, whatever else is wrong, so that nothing can delay the end of someone's access.
 * It leaves out an object that one of the round's `other` writes is for.
 */
export function inheritedWrites(observed: Observed, other: Write[]): Write[] {
  const { root, tenant, claimed, bindings } = observed;
  if (!tenant || isTerminating(tenant)) return [];
  return claimed
    .filter((namespace) => !isTerminating(namespace))
    .flatMap((namespace) => {
      const { name } = namespace.metadata;
      const metadata = inSequence(`metadata ${name}`, ensureMetadata(root, tenant, namespace));
      const isOpen = metadata.length === 0 && hasLimits(observed, namespace);
      const access = bindings ? ensureBindings(root, tenant, name, bindings) : [];
      return [...metadata, ...access.filter((write) => isOpen || !runtime.isCreate(write))];
    })
    .filter((write) => !other.some(({ kind, at }) => sameKind(kind, write.kind) && util.sameJson(at, write.at)));
}

/** Nobody is let into a namespace before its ResourceQuota and LimitRange are there. */
function hasLimits({ root, quotas, limitRanges }: Observed, { metadata: { name } }: Obj): boolean {
  const children = [
    childrenAmong(root, quotas, "resourceQuotaName"),
    childrenAmong(root, limitRanges, "limitRangeName"),
  ];
  return (
    name === root.spec.namespace && children.every((each) => each.some(({ metadata }) => metadata.namespace === name))
  );
}
