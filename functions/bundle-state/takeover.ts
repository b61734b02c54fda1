import { type PlannedCondition, runtime, takeoverHeld, util } from "lull";
import {
  acceptsTakeover,
  CertificateSigningRequest,
  conditionOf,
  matches,
  nameOf,
  type Obj,
  type Selector,
} from "lull/kinds";
import { validateSelector } from "lull/schema";
import { Bundle, CSR_NAMESPACES } from "./api.ts";

/*
 * ONAP's monitor ignores `matchExpressions`, and shows CSRs in every bundle. An orchestrator may rely on the entries that
 * this gave, so they stay until the takeover is accepted.
 */

/** Says whether a bundle's status is the monitor's, which has no `readyCount`, or holds something of it. */
function isInherited(root: Bundle): boolean {
  const { resourceCount, readyCount } = root.status ?? {};
  const isTheirs = resourceCount !== undefined && readyCount === undefined;
  return !acceptsTakeover(root) && (isTheirs || conditionOf(root, "Ready")?.reason === runtime.TAKEOVER_HELD);
}

/** Gives the selector that is in effect. */
export function selectorOf(root: Bundle): Selector {
  const { selector } = root.spec;
  return isInherited(root) ? { matchLabels: selector.matchLabels } : selector;
}

/** Lists the CSRs that the monitor left in a bundle's status. */
export function inheritedCsrs(root: Bundle): Obj[] {
  const entries = (isInherited(root) && root.status?.csrStatuses) || [];
  const { apiVersion, kind } = CertificateSigningRequest;
  // The monitor's CRD does not check a status's entries, and its entries may lack their type.
  return entries
    .filter((entry) => util.isRecord(entry?.metadata))
    .map((entry) => ({ ...entry, apiVersion: entry.apiVersion ?? apiVersion, kind }));
}

/** Gives the Ready condition that names what is held, if anything is. */
export function heldCondition(root: Bundle, members: Obj[], csrs: Obj[]): PlannedCondition | undefined {
  const holds = [expressionsHold(root, members), csrsHold(root, csrs)].filter((hold) => hold !== undefined);
  if (holds.length === 0) return undefined;
  return takeoverHeld(
    Bundle.kind,
    holds.map(({ what }) => what).join(". "),
    holds.map(({ cure }) => cure).join(" and "),
  );
}

interface Hold {
  what: string;
  cure: string;
}

function expressionsHold(root: Bundle, members: Obj[]): Hold | undefined {
  if (!isInherited(root)) return undefined;
  const { selector } = root.spec;
  const errors = validateSelector(selector, "spec.selector");
  const excluded = members.filter(({ metadata }) => !matches(selector, metadata.labels));
  if (errors.length + excluded.length === 0) return undefined;
  const names = excluded.map((member) => `${member.kind} ${nameOf(member)}`);
  const why =
    errors.length > 0 ? `is invalid (${util.summarize(errors)})` : `would drop ${util.summarize(names, ", ")}`;
  return { what: `matchExpressions is ignored, as ONAP's monitor did, since it ${why}`, cure: "change the selector" };
}

function csrsHold({ metadata }: Bundle, csrs: Obj[]): Hold | undefined {
  if (csrs.length === 0) return undefined;
  return {
    what: `status.csrStatuses keeps ${util.summarize(csrs.map(nameOf), ", ")} as ONAP's monitor left them, and is not updated`,
    cure: `add ${metadata.namespace} to the setting ${CSR_NAMESPACES.name}`,
  };
}
