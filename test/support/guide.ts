import { readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { expect, type TestContext } from "vitest";
import { findProgram } from "../../cli/dev/programs.ts";
import { LULL_BIN, packagePath } from "../../cli/paths.ts";
import type { TestCluster } from "./cluster.ts";
import { run, scratchFolder } from "./lull.ts";

/** An `sh` block of a guide. `shows` has the lines of a `text` block that follows it directly. */
export interface GuideStep {
  commands: string;
  shows: string[];
}

export interface GuideOptions {
  env?: NodeJS.ProcessEnv;
  /** The folder to run in. The default is an empty one. */
  cwd?: string;
  /** Turns kubectl's writes into dry runs. */
  dryRun?: boolean;
  /** The context of a concurrent test. */
  test?: TestContext;
  /** Runs after each block, with what the block printed. */
  after?(step: GuideStep, output: string): unknown;
}

export function stepsOf(path: string): GuideStep[] {
  const blocks = readFileSync(packagePath(path), "utf8").matchAll(/^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```)?/gms);
  return [...blocks].map(([, commands, shown = ""]) => ({ commands, shows: shown.split("\n").filter(Boolean) }));
}

/** What a guide may create is often there already, so only the client checks a create. */
const DRY_KUBECTL = `case "$*" in
  *--dry-run*) ;;
  create*) set -- "$@" --dry-run=client ;;
  apply* | annotate* | patch*) set -- "$@" --dry-run=server ;;
esac`;

/**
 * Runs a guide's `sh` blocks against a test's cluster or a kubeconfig, in order and each in a shell of its own. They share
 * a folder, and find `kubectl`, `lull` and `helm`. Each must succeed, and print the lines that the guide shows after it.
 */
export async function runGuide(path: string, cluster: TestCluster | string, options: GuideOptions = {}) {
  const { env, after, test, dryRun, cwd = scratchFolder(test) } = options;
  const home = scratchFolder(test);
  const scripts = {
    lull: 'exec "$GUIDE_NODE" "$GUIDE_LULL" "$@"',
    // The real one could ask a registry.
    npx: 'exec "$@"',
    kubectl: `${dryRun ? DRY_KUBECTL : ""}\nexec "$GUIDE_KUBECTL" "$@"`,
  };
  for (const [name, script] of Object.entries(scripts))
    writeFileSync(join(home, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  const folders = [home, dirname(await findProgram("helm")), process.env.PATH];
  const shell = {
    PATH: folders.join(delimiter),
    GUIDE_NODE: process.execPath,
    GUIDE_LULL: LULL_BIN,
    GUIDE_KUBECTL: await findProgram("kubectl"),
    IMAGE: "registry.example.com/lull:test",
    KUBECONFIG: typeof cluster === "string" ? cluster : cluster.dev.plane.kubeconfig,
    KUBECACHEDIR: join(home, "kubectl"),
    HELM_CACHE_HOME: join(home, "helm"),
    HELM_CONFIG_HOME: join(home, "helm"),
    HELM_DATA_HOME: join(home, "helm"),
    ...env,
  };
  const steps = stepsOf(path);
  expect(steps).not.toEqual([]);
  for (const step of steps) {
    const { code, stdout, stderr } = await run("bash", ["-euo", "pipefail", "-c", step.commands], { cwd, env: shell });
    const output = stdout + stderr;
    expect(code, `${step.commands}\n${output}`).toBe(0);
    for (const line of step.shows) expect(squeezed(output), step.commands).toContain(squeezed(line));
    await after?.(step, output);
  }
}

/** A table's columns are as wide as its values, so runs of spaces count as one. */
function squeezed(text: string) {
  return text.replace(/[ \t]+/g, " ").trim();
}
