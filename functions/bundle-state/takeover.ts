import {
  acceptsTakeover,
  CertificateSigningRequest,
  conditionOf,
  isRecord,
  nameOf,
  type Obj,
  type PlannedCondition,
  summarize,
  TAKEOVER_HELD,
  takeoverHeld,
} from "../../shared/index.ts";
import { Bundle, CSR_NAMESPACES } from "./api.ts";

/* ONAP's monitor shows CSRs in every bundle, and an orchestrator may read its certificates from there. */

/** Lists the CSRs that the monitor left in a bundle's status, until the takeover is accepted. */
export function inheritedCsrs(root: Bundle): Obj[] {
  // The monitor writes no `readyCount`.
  const isInherited = root.status?.readyCount === undefined || conditionOf(root, "Ready")?.reason === TAKEOVER_HELD;
  const entries = isInherited && !acceptsTakeover(root) ? root.status?.csrStatuses : undefined;
  const { apiVersion, kind } = CertificateSigningRequest;
  // The monitor's CRD does not check a status's entries, and its entries may lack their type.
  return (entries ?? [])
    .filter((entry) => isRecord(entry?.metadata))
    .map((entry) => ({ ...entry, apiVersion: entry.apiVersion ?? apiVersion, kind }));
}

export function heldCondition({ metadata }: Bundle, csrs: Obj[]): PlannedCondition {
  return takeoverHeld(
    Bundle.kind,
    `status.csrStatuses keeps ${summarize(csrs.map(nameOf), ", ")} as ONAP's monitor left them, and is not updated`,
    `add ${metadata.namespace} to the setting ${CSR_NAMESPACES.name}`,
  );
}
