import { type Key, keyOf, mapLimit, matches, metadataOf, type Reader, type Selector } from "../../shared/index.ts";
import { Bundle, CSR_NAMESPACES } from "./api.ts";
import { ALL_KINDS, MEMBER_KINDS } from "./kinds.ts";
import { faultsOf } from "./observe.ts";

interface Candidate {
  key: Key;
  /** Absent if it is invalid, and so matches nothing. */
  selector?: Selector;
  /** Its status names a changed object, or is cut too short to tell. */
  concerned: boolean;
}

/** The bundles that a changed object is in now, or was in. */
export async function toRoots(changed: Key[], read: Reader): Promise<Key[]> {
  const namespace = changed[0]?.namespace;
  const ids = new Set(changed.map(({ kind, name }) => `${kind}/${name}`));
  const lists = await mapLimit(namespace ? [namespace] : read.setting(CSR_NAMESPACES), 4, (each) =>
    read.list(Bundle, { namespace: each, pageSize: 100 }, (bundle) => candidateOf(bundle, ids)),
  );
  const candidates = lists.flat();

  // Labels are read only while they could still add a bundle: under a burst, most changes are to known members.
  await mapLimit(changed, 8, async (key) => {
    const kind = ALL_KINDS.find((each) => each.kind === key.kind);
    const open = candidates.filter(({ concerned, selector }) => !concerned && selector);
    const member = kind && open.length > 0 ? await read.find(metadataOf(kind), key) : undefined;
    if (!member) return;
    for (const each of open)
      each.concerned ||= each.selector !== undefined && matches(each.selector, member.metadata.labels);
  });
  return candidates.filter(({ concerned }) => concerned).map(({ key }) => key);
}

function candidateOf(bundle: Bundle, changedIds: Set<string>): Candidate {
  // A bundle stored under another CRD may lack any of these, and must not fail the mapping for its neighbours.
  const ids = MEMBER_KINDS.flatMap(({ array, kind }) =>
    (bundle.status?.[array] ?? []).map((entry) => `${kind.kind}/${entry?.metadata?.name}`),
  );
  return {
    key: keyOf(bundle),
    selector: bundle.spec?.selector && faultsOf(bundle).length === 0 ? bundle.spec.selector : undefined,
    concerned: ids.length < (bundle.status?.resourceCount ?? 0) || ids.some((id) => changedIds.has(id)),
  };
}
