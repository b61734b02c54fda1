import type { Command } from "commander";
import { LULL, SYSTEM_NAMESPACE } from "../../shared/api/install.ts";
import { selectsAll } from "../../shared/api/selection.ts";
import { parseDuration, Settings } from "../../shared/api/settings.ts";
import { messageOf } from "../../shared/util/errors.ts";
import { type ClusterFlags, clusterCommand, connect, connectToWrite } from "./cluster/connect.ts";
import { paint, plain, show } from "./cluster/print.ts";
import { checkAdmission, checkCertificate } from "./doctor/admission.ts";
import { checkBroker } from "./doctor/broker.ts";
import { admit, type Check, type Fault, type Finding, type Installation } from "./doctor/check.ts";
import { checkCrds, foreignConversions } from "./doctor/crds.ts";
import { checkKnative, checkWiring } from "./doctor/knative.ts";
import { checkLeftovers } from "./doctor/leftovers.ts";
import { checkNamespaces } from "./doctor/namespaces.ts";
import { notProbed, probe } from "./doctor/probe.ts";
import { checkRbac } from "./doctor/rbac.ts";
import { checkRisks } from "./doctor/risks.ts";
import { checkSelection } from "./doctor/selection.ts";
import { checkSweeps } from "./doctor/sweeps.ts";
import { checkUpstream } from "./doctor/upstream.ts";
import { checkVersions } from "./doctor/versions.ts";
import { flagValue } from "./flags.ts";

interface Flags extends ClusterFlags {
  probe?: boolean;
  timeout: string;
}

type Result = { check: string; ok: boolean } & Partial<Finding>;

/** The checks are ordered so that a cause is reported before its effects. */
const CHECKS: Record<string, Check> = {
  knative: checkKnative,
  versions: checkVersions,
  crds: checkCrds,
  rights: checkRbac,
  wiring: checkWiring,
  namespaces: checkNamespaces,
  broker: checkBroker,
  admission: checkAdmission,
  certificate: checkCertificate,
  sweeps: checkSweeps,
  upstream: checkUpstream,
  leftovers: checkLeftovers,
  risks: checkRisks,
};

async function notInstalled({ read }: Installation): Promise<Finding> {
  const cure = `${LULL} manifests --image IMAGE | kubectl apply -f -`;
  return {
    summary: "",
    faults: [...(await foreignConversions(read)), { fault: `no function is installed in ${SYSTEM_NAMESPACE}`, cure }],
  };
}

export function doctorCommand(): Command {
  return clusterCommand("doctor")
    .description("check the install, and give each fault's cure")
    .option("--probe", "also time a canary through source, broker and each function")
    .option("--timeout <time>", "how long a canary may take", "60s")
    .action(doctor);
}

async function doctor(flags: Flags): Promise<void> {
  const timeoutMs = flagValue("--timeout", flags.timeout, parseDuration);
  const installation = await admit(flags.probe ? connectToWrite(flags) : connect(flags));
  const { functions, settings } = installation.install;
  const all = selectsAll(new Settings(settings)) ? CHECKS : { ...CHECKS, selector: checkSelection };
  const checks = functions.length > 0 ? all : { knative: checkKnative, versions: checkVersions, install: notInstalled };
  const probes = (flags.probe ? functions : []).map(({ name, roots }): [string, Check] => {
    const root = roots.find(({ canary }) => canary);
    return [`probe ${name}`, async () => (root ? probe(installation, name, root, timeoutMs) : notProbed(name))];
  });

  const results: Result[] = [];
  for (const [name, check] of [...Object.entries(checks), ...probes])
    results.push(await run(name, check, installation));
  show(flags, results, () => results.flatMap(linesOf).join("\n"));
  if (!results.every(({ ok }) => ok)) process.exitCode = 1;
}

/** Runs a check. One that throws counts as failed, and the other checks still run. */
async function run(name: string, check: Check, installation: Installation): Promise<Result> {
  try {
    const { summary, faults, warnings } = await check(installation);
    return faults.length > 0 ? { check: name, ok: false, faults } : { check: name, ok: true, summary, warnings };
  } catch (error) {
    const cure = "mend the faults above, or run this as a user who has that right";
    return { check: name, ok: false, faults: [{ fault: `could not check: ${messageOf(error)}`, cure }] };
  }
}

function linesOf({ check, ok, summary = "", faults = [], warnings = [] }: Result): string[] {
  if (ok && warnings.length === 0) return [`${paint("green", "ok")}    ${check}: ${plain(summary)}`];
  const linesFor = (mark: string, found: Fault[]): string[] =>
    found.flatMap(({ fault, cure }) => [`${mark}  ${check}: ${plain(fault)}`, `      cure: ${plain(cure)}`]);
  return [...linesFor(paint("red", "FAIL"), faults), ...linesFor(paint("yellow", "warn"), warnings)];
}
