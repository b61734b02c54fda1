import {
  canonicalJson,
  inSequence,
  isCreate,
  isTerminating,
  type Obj,
  type Settings,
  sameJson,
  sameKind,
  sha256,
  type Write,
} from "../../../shared/index.ts";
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
  return people || metadata ? sha256(canonicalJson({ people, metadata })).slice(0, 16) : undefined;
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
      return [...metadata, ...access.filter((write) => isOpen || !isCreate(write))];
    })
    .filter((write) => !other.some(({ kind, at }) => sameKind(kind, write.kind) && sameJson(at, write.at)));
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
