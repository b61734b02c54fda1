import { execFileSync } from "node:child_process";
import http from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Child } from "../../cli/dev/child.ts";
import { freePort, LOOPBACK } from "../../cli/dev/loopback.ts";
import { LULL_BIN } from "../../cli/paths.ts";
import { FUNCTIONS } from "../../cli/registry.ts";
import { pages } from "../../examples/banner/src/index.ts";
import { secretCopier } from "../../examples/secret-copier/src/index.ts";
import { identityOf } from "../../shared/api/install.ts";
import { mapLimit } from "../../shared/util/concurrency.ts";
import { copyExampleTo } from "../support/examples.ts";
import { median, memoryOf, timed, withCluster } from "./measure.ts";
import type { Report } from "./report.ts";

const RUNS = 15;
const BARE =
  'require("node:http").createServer((_, response) => response.end("ok")).listen(process.env.PORT, process.env.HOST)';

function answers(port: number, method: string, path: string) {
  return new Promise<boolean>((resolve) => {
    const request = http.request({ host: LOOPBACK, port, method, path, agent: false }, (response) =>
      resolve(response.resume().statusCode === 200),
    );
    request.on("error", () => resolve(false)).end();
  });
}

/** From spawning a process to its first answer, and on to the end of a first pass if a path for one is given. */
async function start(args: string[], env: NodeJS.ProcessEnv, log: string, passPath?: string) {
  const port = await freePort();
  const began = performance.now();
  const child = new Child(process.execPath, args, { env: { ...env, HOST: LOOPBACK, PORT: String(port) }, log });
  while (!(await answers(port, "GET", "/health/readiness"))) {
    if (!child.alive) throw new Error(child.lastLine);
    await sleep(2);
  }
  const answered = performance.now() - began;
  const passed = answered + (await timed(async () => passPath && (await answers(port, "POST", passPath))));
  const { resident } = memoryOf(child.pid);
  await child.stop(0);
  return { answered, passed, resident };
}

export default (report: Report) =>
  withCluster({ functions: FUNCTIONS.map(({ name }) => name).join(",") }, async (cluster) => {
    const { plane, options } = cluster.dev;
    const log = join(options.dir, "logs", "start-up.log");
    const own = await mapLimit(FUNCTIONS, 1, async (fn) => ({
      ...fn,
      bin: LULL_BIN,
      KUBECONFIG: await plane.kubeconfigFor(identityOf(fn.name), `start-up-${fn.name}.kubeconfig`),
    }));
    const examples = await mapLimit([pages, secretCopier], 1, async (fn) => {
      const dir = copyExampleTo(fn.name, join(options.dir, fn.name));
      execFileSync(process.execPath, [LULL_BIN, "build", "--project", dir]);
      const manifests = execFileSync(process.execPath, [LULL_BIN, "manifests", "--project", dir]);
      await cluster.kubectl(["apply", "-f", "-"], manifests.toString());
      return { ...fn, bin: join(dir, "dist/lull.cjs"), KUBECONFIG: plane.kubeconfig };
    });
    await cluster.settled();
    for (const { name, roots, bin, KUBECONFIG } of [...own.slice(0, 1), ...examples, ...own.slice(1)]) {
      const env = { KUBECONFIG, LULL_CATCH_UP: "12h" };
      const { kind, namespaced } = roots[0].kind;
      const [bare, lull]: Awaited<ReturnType<typeof start>>[][] = [[], []];
      for (let run = 0; run < RUNS; run++) {
        bare.push(await start(["-e", BARE], {}, log));
        lull.push(
          await start([bin, "serve", name], env, log, `/reconcile/${kind}/${namespaced ? "default/" : ""}absent`),
        );
      }
      const of = (runs: typeof bare, field: keyof (typeof bare)[0]) => median(runs.map((each) => each[field]));
      const ratio = (what: string, field: keyof (typeof bare)[0], unit: string, atMost?: number) => {
        const [ours, theirs] = [of(lull, field), of(bare, field)];
        report.figure(
          `${name}: ${what}, ${Math.round(ours)} ${unit} against a bare server's ${Math.round(theirs)}`,
          ours / theirs,
          "×",
          { atMost },
        );
      };
      ratio("first answer", "answered", "ms", 2.5);
      ratio("first answer that reads the API", "passed", "ms", 2.5);
      ratio("resident memory then", "resident", "MiB", 2);
    }
  });
