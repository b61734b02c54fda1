import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { freePort, LOOPBACK, listenOnLoopback } from "../../../cli/dev/loopback.ts";
import { LULL_BIN } from "../../../cli/paths.ts";
import { lull, scratchFolder } from "../../support/lull.ts";

const MESSAGE = "up\u001b[2A\u009b2J\rround\u202e\u0007end";
const UNSAFE = /(?!\n)[\p{Cc}\p{Bidi_Control}]/u;

/** Gives a kubeconfig for a proxy in front of a cluster, which refuses every request with that message. */
async function refusingProxy() {
  const server = createServer((_, response) => {
    response.writeHead(400, { "content-type": "application/json" });
    response.end(JSON.stringify({ kind: "Status", code: 400, message: MESSAGE }));
  });
  const url = `http://${LOOPBACK}:${await listenOnLoopback(server, 0)}`;
  onTestFinished(() => void server.close().closeAllConnections());
  const name = "one\u202etwo";
  const KUBECONFIG = join(scratchFolder(), "config");
  const contexts = [{ name, context: { cluster: "c" } }];
  const clusters = [{ name: "c", cluster: { server: url } }];
  writeFileSync(KUBECONFIG, JSON.stringify({ "current-context": name, contexts, clusters }));
  return { KUBECONFIG };
}

it.each(["info", "debug"])("prints an error with nothing that a terminal acts on, at the level %s", async (level) => {
  const env = { ...(await refusingProxy()), LULL_LOG_LEVEL: level };
  const { code, stderr } = await lull(["uninstall", "--dry-run"], { env });

  expect(code).toBe(1);
  expect(stderr).toMatch(/^context "one two", .*\nlull: .*up \[2A 2J round end\n/);
  expect(stderr).not.toMatch(UNSAFE);
});

it("escapes such characters in a function's log, and loses none", async () => {
  const port = await freePort();
  const env = { ...process.env, ...(await refusingProxy()), HOST: LOOPBACK, PORT: String(port) };
  const child = spawn(process.execPath, [LULL_BIN, "serve", "bundle-state"], { env });
  const ended = once(child, "exit");
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await ended;
  });
  let log = "";
  child.stdout.setEncoding("utf8").on("data", (chunk) => {
    log += chunk;
  });

  const reconcile = () => fetch(`http://${LOOPBACK}:${port}/reconcile/resourcebundlestate/a/b`, { method: "POST" });
  await expect.poll(reconcile).toBeTruthy();
  const failure = () => JSON.parse(/^.*"pass failed".*\n/m.exec(log)?.[0] ?? "{}").error;
  await expect.poll(failure).toContain(MESSAGE);
  expect(log).not.toMatch(UNSAFE);
});
