import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { keyOf, keyText } from "lull/kinds";
import { expect, it, onTestFinished } from "vitest";
import { Child } from "../../../cli/dev/child.ts";
import { demoObjectsOf } from "../../../cli/dev/demo.ts";
import { cachedProgram } from "../../../cli/dev/programs.ts";
import { packagePath } from "../../../cli/paths.ts";
import { FUNCTIONS } from "../../../cli/registry.ts";
import { identityOf } from "../../../shared/api/install.ts";
import { run, scratchFolder } from "../../support/lull.ts";
import { useCluster } from "../../support/use-cluster.ts";

const cluster = useCluster({ functions: FUNCTIONS.map(({ name }) => name).join(","), admission: true });

it("runs every function from the image's files, on Node 24 and with no node_modules in reach", {
  timeout: 300_000,
}, async () => {
  const image = scratchFolder();
  expect(await run(packagePath("node_modules/.bin/tsx"), [packagePath("scripts/stage.ts"), image])).toMatchObject({
    code: 0,
  });
  expect(readdirSync(image, { recursive: true }).filter((path) => path.includes("node_modules"))).toEqual([]);
  const node = await cachedProgram("node", "nodejs=24");
  expect((await run(node, ["--version"])).stdout).toMatch(/^v24\./);

  async function serve(name: string) {
    const env = {
      PATH: `${image}/usr/local/bin:${dirname(node)}`,
      HOST: "127.0.0.1",
      PORT: "0",
      CHART_HOME: packagePath("functions/tenancy/examples/charts"),
      LULL_CATCH_UP: "12h",
      KUBECONFIG: await cluster.dev.plane.kubeconfigFor(identityOf(name), `image-${name}.kubeconfig`),
    };
    let port = 0;
    const onLine = (line: string) => {
      port ||= Number(/"port":(\d+)/.exec(line)?.[1] ?? 0);
    };
    const child = new Child(`${image}/usr/local/bin/lull`, ["serve", name], {
      env,
      log: join(image, `${name}.log`),
      onLine,
    });
    onTestFinished(() => child.stop(0));
    await cluster.until(`${name} to listen`, () => port || !child.alive);
    expect(port, child.lastLine).toBeGreaterThan(0);
    return port;
  }

  // Only these processes reconcile.
  cluster.dev.broker.transit = () => [];
  for (const fn of FUNCTIONS) {
    const port = await serve(fn.name);
    const roots = [];
    for (const object of demoObjectsOf(fn)) {
      const [stored] = await cluster.until(`${object.kind} to be accepted`, () => cluster.apply([object]));
      if (!fn.roots.some(({ kind }) => kind.kind === stored.kind)) continue;
      const reconcile = async () =>
        (await fetch(`http://127.0.0.1:${port}/reconcile/${keyText(keyOf(stored))}`, { method: "POST" })).json();
      roots.push(await cluster.until(`a pass of ${stored.kind}`, async () => (await reconcile()).status?.conditions));
    }
    expect(roots.length, fn.name).toBeGreaterThan(0);
    expect(JSON.stringify(roots)).not.toMatch(/RenderFailed|SourceError/);
  }
  await serve("admission");
});
