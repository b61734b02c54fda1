import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { packagePath } from "../../cli/paths.ts";

/* Shows that the harness can fail. Each mutant is a copy of lull without one safeguard, and must fail for its reason. */

interface Mutant {
  name: string;
  edits: [file: string, from: string, to: string][];
  function: string;
  test: string;
  caughtAs: RegExp;
}

const MUTANTS: Mutant[] = [
  {
    name: "precondition",
    edits: [["shared/reconcile/requests.ts", "[...steps, onlyAt]", "steps"]],
    function: "bundle-state",
    test: "bundle stalled",
    caughtAs: /a stale write landed: \S+ \S+\/status/,
  },
  {
    name: "guard",
    edits: [
      ["functions/machine-deployment/machines/claim.ts", "writes.map((write) => ({ ...write, guard }))", "writes"],
    ],
    function: "machine-deployment",
    test: "rollout stalled",
    caughtAs: /ceiling: \S+ made \d+, above \d+/,
  },
  {
    name: "fence",
    edits: [
      ["functions/tenant-quota/environment/quota.ts", "ledger.isCurrent(environment) ? held : enforced", "held"],
      ["functions/tenant-quota/environment/quota.ts", "String(environment.metadata.generation)", '"0"'],
      ["functions/tenant-quota/budget/plan.ts", "String(environment.metadata.generation)", '"0"'],
    ],
    function: "tenant-quota",
    test: "grants overtaken",
    caughtAs: /over the budget: \d+/,
  },
  {
    name: "recheck",
    edits: [
      [
        "shared/reconcile/root-checks.ts",
        "fresh !== undefined && sameJson(intentOf(planned), intentOf(fresh))",
        "true",
      ],
    ],
    function: "sites",
    test: "units reading stalled",
    caughtAs: /an outdated pass wrote: PATCH \/api\/v1\/nodes\/\w+/,
  },
  {
    name: "checkpoint",
    edits: [["shared/reconcile/loop.ts", "round.checkpoint?.(this.#io.ctx.results) ?? []", "[]"]],
    function: "tenancy",
    test: "large release slow",
    caughtAs: /it repeated its work: \d+ writes to children, not \d+/,
  },
  {
    name: "verdict",
    edits: [
      ["shared/reconcile/fights.ts", "if (lacks) return this.#fight(", "if (false) return this.#fight("],
      ["shared/reconcile/fights.ts", "return field && this.#fight(write, id, field, WEBHOOK)", "return undefined"],
    ],
    function: "tenant-quota",
    test: "gateway webhook",
    caughtAs: /no root was Contested after \d+ writes to \S+/,
  },
  {
    name: "count",
    edits: [["shared/reconcile/fights.ts", "streak.count < MAX_REPEATS", "true"]],
    function: "sites",
    test: "units undone",
    caughtAs: /no root was Contested after \d+ writes to \S+/,
  },
  {
    name: "wait",
    edits: [
      ["shared/reconcile/round.ts", "restoreWait ? heldForRestore(root, planned, restoreWait) : planned", "planned"],
    ],
    function: "machine-deployment",
    test: "lone set restored",
    caughtAs: /it created or deleted: POST \S+\/machines/,
  },
];

const SOURCES = [
  "cli",
  "functions",
  "scripts",
  "shared",
  "test",
  "testing",
  "package.json",
  "tsconfig.json",
  "tsconfig.types.json",
];

function outputOf(mutant: Mutant, dir: string) {
  for (const path of SOURCES) cpSync(packagePath(path), join(dir, path), { recursive: true });
  symlinkSync(packagePath("node_modules"), join(dir, "node_modules"));
  for (const [file, from, to] of mutant.edits) {
    const parts = readFileSync(join(dir, file), "utf8").split(from);
    if (parts.length !== 2) throw new Error(`${file} must have this exactly once: ${from}`);
    writeFileSync(join(dir, file), parts.join(to));
  }
  const args = ["run", "--silent", "test:faults", "--", "--project", mutant.function, "-t", mutant.test];
  const { status, stdout, stderr } = spawnSync("npm", args, { cwd: dir, encoding: "utf8" });
  return { failed: status !== 0, output: stripVTControlCharacters(stdout + stderr) };
}

const names = process.argv.slice(2);
const unknown = names.find((name) => !MUTANTS.some((mutant) => mutant.name === name));
if (unknown)
  throw new Error(`there is no mutant ${unknown}: choose from ${MUTANTS.map(({ name }) => name).join(", ")}`);

for (const mutant of MUTANTS.filter(({ name }) => names.length === 0 || names.includes(name))) {
  const dir = mkdtempSync(join(tmpdir(), "lull-mutant-"));
  try {
    const { failed, output } = outputOf(mutant, dir);
    const reason = failed && mutant.caughtAs.exec(output)?.[0];
    console.log(
      reason ? `caught without the ${mutant.name}: ${reason}` : `${output}\nNOT caught without the ${mutant.name}`,
    );
    if (!reason) process.exitCode = 1;
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}
