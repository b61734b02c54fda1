import { type Changed, type Context, util, type Watch } from "lull";
import { CertificateSigningRequest, type Key, keyOf, matches, metadataOf, type Selector, sameKind } from "lull/kinds";
import type { Settings } from "lull/schema";
import { Bundle, CSR_NAMESPACES } from "./api.ts";
import { EXTRA_KINDS, eventKindOf } from "./extra-kinds.ts";
import { ALL_KINDS, MEMBER_KINDS } from "./kinds.ts";
import { seesCsrs } from "./observe.ts";
import { selectorOf } from "./takeover.ts";
import { validate } from "./validate.ts";

interface Candidate {
  key: Key;
  /** The selector is absent if it is invalid, since it then matches nothing. */
  selector?: Selector;
  /** Whether the status names a changed object, or is cut too short to tell. */
  concerned: boolean;
}

export const watches: Watch<Bundle>[] = [
  { kind: ALL_KINDS.filter(({ namespaced }) => namespaced), toRoots },
  { kind: CertificateSigningRequest, when: seesCsrs, toRoots },
];

export function extraWatches(settings: Settings): Watch<Bundle>[] {
  return settings.get(EXTRA_KINDS).map((kind) => ({ kind, toRoots }));
}

/** Finds the bundles that a changed object is in now, or was in. */
async function toRoots({ namespace, keys: changed }: Changed, { read, settings }: Context): Promise<Key[]> {
  const ids = new Set(changed.map(({ kind, name }) => `${kind}/${name}`));
  const lists = await util.mapLimit(namespace ? [namespace] : settings.get(CSR_NAMESPACES), 4, (each) =>
    read.list(Bundle, { namespace: each, pageSize: 100 }, (bundle) => candidateOf(bundle, ids)),
  );
  const candidates = lists.flat();
  const kinds = [...ALL_KINDS, ...settings.get(EXTRA_KINDS)];

  // Labels are read only while they could still add a bundle: under a burst, most changes are to known members.
  await util.mapLimit(changed, 8, async (key) => {
    const kind = kinds.find((each) => sameKind(each, key));
    const open = candidates.filter(({ concerned, selector }) => !concerned && selector);
    const member = kind && open.length > 0 ? await read.get(metadataOf(kind), key) : undefined;
    if (!member) return;
    for (const each of open)
      each.concerned ||= each.selector !== undefined && matches(each.selector, member.metadata.labels);
  });
  return candidates.filter(({ concerned }) => concerned).map(({ key }) => key);
}

function candidateOf(bundle: Bundle, changedIds: Set<string>): Candidate {
  // A bundle stored under another CRD may lack any of these, and must not fail the mapping for its neighbours.
  const ids = [
    ...MEMBER_KINDS.flatMap(({ array, kind }) =>
      (bundle.status?.[array] ?? []).map((entry) => `${kind.kind}/${entry?.metadata?.name}`),
    ),
    ...(bundle.status?.otherStatuses ?? []).map((entry) => `${eventKindOf(entry)}/${entry.metadata?.name}`),
  ];
  return {
    key: keyOf(bundle),
    selector: bundle.spec?.selector && validate(bundle).length === 0 ? selectorOf(bundle) : undefined,
    concerned: ids.length < (bundle.status?.resourceCount ?? 0) || ids.some((id) => changedIds.has(id)),
  };
}
