import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { expect, it } from "vitest";
import { isRunning } from "../../../cli/dev/lock.ts";
import { FUNCTIONS } from "../../../cli/registry.ts";
import { runGuide } from "../../support/guide.ts";
import { run, startDev } from "../../support/lull.ts";
import { blocksOf } from "../docs/pages.ts";

/** A curl command, with its continued lines. */
const CURL = /^ *curl (?:.*\\\n)*.*$/gm;

it("runs the demo, the guides that follow it, and leaves nothing behind after Ctrl-C", {
  timeout: 300_000,
}, async () => {
  const dev = startDev(["--demo", "--idle", "3s"]);
  await dev.says(/^demo: done[\s\S]*curl/m);

  expect(dev.output).not.toContain("is not Ready");
  expect(dev.output).toContain("demo: ResourceBundleState/demo/shop is Ready");
  await dev.says(
    /bundle-state: wakes for [\s\S]*bundle-state: updates ResourceBundleState\/demo\/shop: AllReady[\s\S]*bundle-state: sleeps/,
  );
  for (const { name } of FUNCTIONS) await dev.says(new RegExp(`${name}: updates`));

  const env = { URL: await dev.urlOf("bundle-state") };
  const curl = async (command: string) => {
    const { code, stdout, stderr } = await run("sh", ["-c", command.replace("curl", "curl -sS --fail-with-body")], {
      env,
    });
    expect(code, `${command}\n${stdout}${stderr}`).toBe(0);
    return stdout;
  };
  const shown = blocksOf("README.md", "console").flatMap((block) => block.trim().split("\n"));
  for (const line of shown) expect(dev.output).toContain(line.replace(/^[\d:]{8} {2}|(?<=wakes for).*/g, ""));
  const outputs: string[] = [];
  for (const guide of ["troubleshooting", "getting-started"])
    await runGuide(`docs/guides/${guide}.md`, await dev.kubeconfig(), {
      env,
      after: (_, output) => outputs.push(output),
    });
  expect(outputs[1]).toMatch(
    /"dryRun":true.*"resourceCount":5.*"outcome":"done","roots":1.*controller_runtime_reconcile_total/s,
  );
  const suggested = dev.output.match(CURL) ?? [];
  expect(suggested).toHaveLength(FUNCTIONS.length);
  for (const command of suggested) expect(JSON.parse(await curl(command))).toBeTypeOf("object");

  const [children, dir] = [dev.children(), dirname(await dev.kubeconfig())];
  expect(children.length).toBeGreaterThanOrEqual(3);
  expect(await dev.stop("SIGINT")).toBe(0);
  expect(children.filter(isRunning)).toEqual([]);
  expect(existsSync(dir)).toBe(false);
});
