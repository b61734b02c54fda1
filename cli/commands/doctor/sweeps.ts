import { identityOf, inSystem, LULL } from "../../../shared/api/install.ts";
import { LEASE_ANNOTATIONS, OVERDUE_SWEEPS } from "../../../shared/knative/lease.ts";
import { Lease } from "../../../shared/kube/kinds.ts";
import { summarize } from "../../../shared/util/text.ts";
import { span } from "../cluster/print.ts";
import type { Fault, Finding, Installation } from "./check.ts";

export async function checkSweeps({ read, install }: Installation): Promise<Finding> {
  const faults = await Promise.all(
    install.functions.map(async ({ name }) => faultsOf(name, await read.get(Lease, inSystem(identityOf(name))))),
  );
  return { summary: "none is overdue, and no root failed in the last", faults: faults.flat() };
}

function faultsOf(name: string, lease: Lease | undefined): Fault[] {
  if (!lease)
    return [{ fault: `Lease ${identityOf(name)} is missing`, cure: `run ${LULL} sweep ${name}, which makes it` }];
  const { renewTime, leaseDurationSeconds = 0 } = lease.spec ?? {};
  const everyMs = leaseDurationSeconds * 1000;
  const ageMs = Date.now() - Date.parse(renewTime ?? lease.metadata.creationTimestamp ?? "");
  if (ageMs > OVERDUE_SWEEPS * everyMs) {
    const fault = `${name} has finished no sweep for ${span(ageMs)}, though one is due every ${span(everyMs)}`;
    const cure = `run ${LULL} sweep ${name}: it shows the function's error, and if there is none, the pings or the broker are at fault`;
    return [{ fault, cure }];
  }
  const failing: string[] = JSON.parse(lease.metadata.annotations?.[LEASE_ANNOTATIONS.failing] ?? "[]");
  const fault = `${name}'s last sweep failed for ${summarize(failing, ", ")}`;
  return failing.length > 0 ? [{ fault, cure: `see why with: ${LULL} sweep ${name} --wait` }] : [];
}
