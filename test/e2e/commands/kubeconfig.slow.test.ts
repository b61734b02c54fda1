import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { delimiter, dirname, join } from "node:path";
import { PassThrough, pipeline } from "node:stream";
import { PortForward } from "@kubernetes/client-node/dist/portforward.js";
import { generate } from "selfsigned";
import { afterEach, beforeAll, beforeEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { LOOPBACK, listenOnLoopback } from "../../../cli/dev/loopback.ts";
import { LULL_BIN } from "../../../cli/paths.ts";
import { template } from "../../../functions/tenancy/helm/template.ts";
import { inSystem } from "../../../shared/api/install.ts";
import { KnativeService } from "../../../shared/knative/kinds.ts";
import { loadKubeConfig } from "../../../shared/kube/kubeconfig/config.ts";
import { Rest } from "../../../shared/kube/rest.ts";
import { lull, onTerminal, run, scratchFolder } from "../../support/lull.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { aKubeconfig, NO_CLUSTER, writeFiles } from "./kubeconfig-files.ts";

/* lull and kubectl call one API server with the same kubeconfig. The last test uninstalls lull. */

const FUNCTION = "bundle-state";
const EXEC = "client.authentication.k8s.io/v1";
/** Only the test's own proxy knows this name. */
const BEHIND_PROXY = "api.invalid:6443";
const cluster = useCluster({ functions: FUNCTION, proxy: false });
const pair = await generate([{ name: "commonName", value: "carol" }], {
  keyType: "ec",
  algorithm: "sha256",
  extensions: [{ name: "extKeyUsage", clientAuth: true }],
});
let dir: string;
let token: string;

beforeAll(async () => {
  const { plane, options } = cluster.dev;
  token = plane.credentials.adminToken;
  writeFiles(options.dir, { "client-ca.crt": pair.cert });
  await plane.stopApiServer();
  await plane.startApiServer([`--client-ca-file=${join(options.dir, "client-ca.crt")}`]);
});

beforeEach(() => {
  dir = scratchFolder();
  for (const [name, value] of Object.entries({ ...NO_CLUSTER, HOME: dir })) vi.stubEnv(name, value);
});

afterEach(() => vi.unstubAllEnvs());

function kubeconfig(user: object, server: object = {}, name = "staging") {
  const { plane } = cluster.dev;
  const own = { server: plane.server, "certificate-authority": plane.credentials.certFile, ...server };
  return aKubeconfig(name, { cluster: own, user });
}

/** Makes this the KUBECONFIG, beside some other files. */
function use(config: string, files: Record<string, string> = {}) {
  writeFiles(dir, { config, ...files });
  vi.stubEnv("KUBECONFIG", join(dir, "config"));
}

/** A credential plugin that runs `script`, and then prints this status. */
function plugin(status: object, script = "") {
  const credential = JSON.stringify({ apiVersion: EXEC, kind: "ExecCredential", status });
  return `#!/bin/sh\nprintf '%s\\n' "$KUBERNETES_EXEC_INFO" >> "$HOME/runs"\n${script}\ncat <<END\n${credential}\nEND\n`;
}

const exec = (more = {}) => ({ exec: { apiVersion: EXEC, command: "./login", interactiveMode: "Never", ...more } });
const pluginRuns = () =>
  readFileSync(join(dir, "runs"), "utf8")
    .trim()
    .split(/\n+/)
    .map((line) => JSON.parse(line));

function client() {
  const rest = new Rest(() => loadKubeConfig(), "test");
  onTestFinished(() => rest.close());
  return rest;
}

async function whoIs(rest: Rest, as?: string) {
  const path = "/apis/authentication.k8s.io/v1/selfsubjectreviews";
  return (await rest.call<{ status: { userInfo: object } }>({ method: "POST", path, body: {}, as })).status.userInfo;
}

const kubectlWhoAmI = () => run(cluster.dev.plane.programs.kubectl, ["auth", "whoami", "-o", "json"]);

async function expectSameUser(username: string) {
  const { stdout, stderr } = await kubectlWhoAmI();
  expect(stdout, stderr).toContain(`"username": "${username}"`);
  expect(await whoIs(client())).toEqual(JSON.parse(stdout).status.userInfo);
}

describe("credentials", () => {
  const base64 = (text: string) => Buffer.from(text).toString("base64");

  it.each([
    { name: "tokenFile", user: () => ({ tokenFile: "token" }), is: "admin" },
    { name: "tokenFile before token", user: () => ({ tokenFile: "token", token: "stale" }), is: "admin" },
    { name: "token, if its tokenFile is gone", user: () => ({ tokenFile: "gone", token }), is: "admin" },
    {
      name: "as, with groups, a uid and extras",
      user: () => ({
        token,
        as: "zoë",
        "as-uid": "7",
        "as-groups": ["a, b", "開発"],
        "as-user-extra": { "example.com/scopes": ["read", "write"] },
      }),
      is: "zoë",
    },
    {
      name: "a client certificate",
      user: () => ({ "client-certificate": "cert", "client-key-data": base64(pair.private) }),
      is: "carol",
    },
    { name: "a plugin beside the file", user: () => exec(), is: "admin" },
    { name: "a plugin's client certificate", user: () => exec({ command: "bin/certify" }), is: "carol" },
    { name: "a token before a plugin", user: () => ({ token, ...exec({ command: "./gone" }) }), is: "admin" },
  ])("are kubectl's: $name", async ({ user, is }) => {
    use(kubeconfig(user()), {
      token: `${token}\r\n`,
      cert: pair.cert,
      login: plugin({ token }),
      "bin/certify": plugin({ clientCertificateData: pair.cert, clientKeyData: pair.private }),
    });

    await expectSameUser(is);
  });

  it.each([
    { name: "a missing tokenFile", user: { tokenFile: "gone" }, cause: /ENOENT.*gone/ },
    { name: "groups with no user", user: { token: "x", "as-groups": ["a"] }, cause: /as-groups.* as$/ },
    { name: "a certificate with no key", user: { "client-certificate": "login" }, cause: /client-key/ },
    { name: "a missing plugin", user: exec({ command: "./gone", installHint: "Get it." }), cause: /gone.*Get it/ },
    { name: "a plugin that fails", user: exec({ command: "false" }), cause: /plugin false.*status 1/ },
    { name: "a plugin that prints no credential", user: exec({ command: "true" }), cause: /no ExecCredential/ },
    { name: "a plugin's empty credential", user: exec(), cause: /neither a token nor/ },
    { name: "a plugin of another version", user: exec({ apiVersion: `${EXEC}beta1` }), cause: /v1beta1/ },
    { name: "a plugin that needs a terminal", user: exec({ interactiveMode: "Always" }), cause: /terminal/ },
    { name: "a CA that is not to be checked", server: { "insecure-skip-tls-verify": true }, cause: /insecure-skip/ },
    { name: "a wrong tls-server-name", server: { "tls-server-name": "other.invalid" }, cause: /other\.invalid/ },
  ])("are refused as by kubectl: $name", async ({ user, server, cause }) => {
    use(kubeconfig(user ?? { token }, server), { login: plugin({}) });

    expect((await kubectlWhoAmI()).code).toBe(1);
    await expect(async () => whoIs(client())).rejects.toThrow(cause);
  });

  it("do not lend the kubeconfig's groups to an impersonated applier, in a call or in helm", async () => {
    use(
      kubeconfig({ token, as: "ann", "as-uid": "7", "as-groups": ["system:masters"], "as-user-extra": { a: ["b"] } }),
    );
    vi.stubEnv("PATH", dirname(cluster.dev.plane.programs.helm));
    const rest = client();
    const files = new Map([
      ["Chart.yaml", Buffer.from("{apiVersion: v2, name: peek, version: 1.0.0}")],
      ["templates/peek.yaml", Buffer.from("# {{ (lookup `v1` `Namespace` `` `default`).kind }}")],
    ]);
    const release = { namespace: "default", releaseName: "peek", spec: {} };
    const render = (as: string) =>
      template(
        {
          release,
          chart: { tree: files },
          values: {},
          revision: 1,
          isUpgrade: false,
          as,
          groups: [],
          cluster: rest.access(),
        },
        AbortSignal.timeout(90_000),
      );

    await expect.soft(render("applier")).rejects.toThrow('User "applier" cannot get');
    expect(await whoIs(rest, "applier")).toEqual({ username: "applier", groups: ["system:authenticated"] });
    expect(await whoIs(rest)).toMatchObject({ username: "ann", groups: expect.arrayContaining(["system:masters"]) });
  });

  it("are read again after a 401, but for the same context", async () => {
    const prod = kubeconfig({ token, as: "prod" }, {}, "prod");
    use(kubeconfig({ token: "stale" }));
    const rest = client();
    await expect(whoIs(rest)).rejects.toThrow("Unauthorized");

    writeFiles(dir, { config: prod, rest: kubeconfig({ token }) });
    vi.stubEnv("KUBECONFIG", [join(dir, "config"), join(dir, "rest")].join(delimiter));

    expect(await whoIs(rest)).toMatchObject({ username: "admin" });
  });
});

describe("a credential plugin", () => {
  it("is told what kubectl tells it", async () => {
    const extensions = [{ name: "client.authentication.k8s.io/exec", extension: { audience: "lull" } }];
    const user = exec({ provideClusterInfo: true, args: ["a b"], env: [{ name: "TOKEN", value: token }] });
    use(kubeconfig(user, { "tls-server-name": "kubernetes", extensions }), {
      login: plugin({ token: "$TOKEN" }, '[ "$1" = "a b" ] || exit 1'),
    });

    await expectSameUser("admin");

    expect(pluginRuns().at(-1)).toEqual(pluginRuns()[0]);
    expect(pluginRuns()[0].spec.cluster.config).toEqual({ audience: "lull" });
  });

  it.each([
    { name: "once, if its credential does not expire", expirationTimestamp: undefined, runs: 1 },
    { name: "once, while its credential lasts", expirationTimestamp: "2999-01-01T00:00:00Z", runs: 1 },
    { name: "again, once its credential has expired", expirationTimestamp: "2001-01-01T00:00:00Z", runs: 3 },
  ])("runs $name", async ({ expirationTimestamp, runs }) => {
    use(kubeconfig(exec()), { login: plugin({ token, expirationTimestamp }) });
    const rest = client();

    for (const each of [rest, rest, client()]) await whoIs(each);

    expect(pluginRuns()).toHaveLength(runs);
  });

  it("runs again once its credential is refused", async () => {
    use(kubeconfig(exec()), { login: plugin({ token: "revoked" }) });
    const rest = client();
    await expect(whoIs(rest)).rejects.toThrow("Unauthorized");

    writeFiles(dir, { login: plugin({ token }) });

    expect(await whoIs(rest)).toMatchObject({ username: "admin" });
  });

  it("shows its prompt, and reads the terminal", async () => {
    const login = plugin({ token: "$typed" }, "echo Your code: >&2; read typed");
    use(kubeconfig(exec({ command: join(dir, "login"), interactiveMode: "IfAvailable" })), { login });

    const { code, output } = await onTerminal(["status"], "Your code:", `${token}\n`);

    expect(code, output).toBe(0);
    expect(output).toContain(FUNCTION);
    expect(pluginRuns()).toMatchObject([{ spec: { interactive: true } }]);
  }, 30_000);
});

describe("the way to the server", () => {
  /** A proxy that leads from one made-up name to the API server, and nowhere else. */
  async function startProxy() {
    const tunnels: (string | undefined)[] = [];
    const proxy = createServer().on("connect", ({ url, headers }, socket) => {
      if (url !== BEHIND_PROXY) return void socket.end("HTTP/1.1 404 Not Found\r\n\r\n");
      tunnels.push(headers["proxy-authorization"]);
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      pipeline(socket, connect(Number(new URL(cluster.dev.plane.server).port), LOOPBACK), socket, () => {});
    });
    onTestFinished(() => void proxy.close());
    return { address: `${LOOPBACK}:${await listenOnLoopback(proxy)}`, tunnels };
  }
  const behindProxy = { server: `https://${BEHIND_PROXY}`, "tls-server-name": "kubernetes" };

  it.each(["http://", ""])("may be kubectl proxy, as %sHOST:PORT", async (scheme) => {
    const { programs, kubeconfig: own } = cluster.dev.plane;
    const proxy = spawn(programs.kubectl, ["proxy", "--port=0", `--address=${LOOPBACK}`, `--kubeconfig=${own}`]);
    onTestFinished(() => void proxy.kill());
    const [address] = /[\d.]+:\d+/.exec(String(await once(proxy.stdout, "data"))) ?? [];
    // kubectl proxy would pass this token on, and the API server would refuse it.
    use(kubeconfig({ token: "not-for-plain-http" }, { server: `${scheme}${address}` }));

    await expectSameUser("admin");
  });

  it("is proxy-url, whatever the environment says", async () => {
    const [named, other] = [await startProxy(), await startProxy()];
    use(kubeconfig({ token }, { ...behindProxy, "proxy-url": `http://ann:p%40ss@${named.address}` }));
    vi.stubEnv("HTTPS_PROXY", other.address);
    vi.stubEnv("NO_PROXY", "*");

    await expectSameUser("admin");

    expect(new Set(named.tunnels)).toEqual(new Set([`Basic ${btoa("ann:p@ss")}`]));
    expect(other.tunnels).toEqual([]);
  });

  it("is HTTPS_PROXY, for a command and for a port-forward", async () => {
    const { address } = await startProxy();
    vi.stubEnv("HTTPS_PROXY", address);
    vi.stubEnv("NO_PROXY", "pi.invalid,api.invalid:443");
    const forward = (user: object) => {
      use(kubeconfig(user, behindProxy), { token });
      const stream = new PassThrough();
      return new PortForward(loadKubeConfig()).portForward("default", "gone", [80], stream, null, stream);
    };
    const ann = { tokenFile: "token", as: "ann" };

    await expect(forward(ann)).rejects.toMatchObject({ message: expect.stringContaining("403") });
    await expect(forward({ ...ann, "as-groups": ["system:masters"] })).rejects.toMatchObject({
      message: expect.stringContaining("404"),
    });
    await expectSameUser("ann");
    expect(await lull(["status"])).toMatchObject({ code: 0, stdout: expect.stringContaining(FUNCTION) });
  });

  it("does not take a proxy's refusal for the API server's answer", async () => {
    const { address } = await startProxy();
    use(kubeconfig({ token }, { server: "https://other.invalid", "proxy-url": `http://${address}` }));

    await expect(whoIs(client())).rejects.toMatchObject({ code: 0, message: expect.stringContaining(address) });
  });
});

describe("a command", () => {
  const named = () => `context "staging", server ${cluster.dev.plane.server}`;
  const isInstalled = async () => Boolean(await cluster.find(KnativeService, inSystem(FUNCTION)));
  const QUESTION = "[y/N]";

  beforeEach(() => {
    writeFiles(dir, { staging: kubeconfig({ token }), prod: kubeconfig({ token: "refused" }, {}, "prod") });
    vi.stubEnv("KUBECONFIG", [join(dir, "staging"), join(dir, "prod")].join(delimiter));
  });

  it.each([
    "reconcile ResourceBundleState/gone",
    "reconcile ResourceBundleState/gone --local",
    "sweep",
    "doctor --probe --timeout 1s",
    "uninstall --dry-run",
    `proxy ${FUNCTION} --port 0`,
    `serve ${FUNCTION}`,
  ])("first names its context and server: %s", async (line) => {
    const env = { ...process.env, HOST: LOOPBACK, PORT: "0" };
    const child = spawn(process.execPath, [LULL_BIN, ...line.split(" ")], { env });
    onTestFinished(() => void child.kill());
    let said = "";
    child.stderr.on("data", (chunk) => {
      said += chunk;
    });

    await expect.poll(() => said, { timeout: 20_000 }).toContain("\n");

    expect(said.split("\n")[0]).toBe(named());
  });

  it("says nothing of them if it only reads", async () => {
    expect(await lull(["status"])).toMatchObject({ code: 0, stderr: "", stdout: expect.stringContaining(FUNCTION) });
  });

  it.each(["n\n", "\n", "\x04"])("uninstalls nothing at the answer %j", async (answer) => {
    const { code, output } = await onTerminal(["uninstall"], QUESTION, answer);

    expect(output.split(QUESTION)[0]).toContain(named());
    expect(output).toContain("nothing was uninstalled");
    expect([code, await isInstalled()]).toEqual([1, true]);
  });

  it("uninstalls at a yes, and does not ask in a dry run, with --yes or off a terminal", async () => {
    const rehearsed = await onTerminal(["uninstall", "--dry-run"]);
    expect([rehearsed.code, await isInstalled()]).toEqual([0, true]);

    const agreed = await onTerminal(["uninstall"], QUESTION, "y\n");
    expect(agreed.output).toContain(QUESTION);
    expect([agreed.code, await isInstalled()]).toEqual([0, false]);

    expect(await onTerminal(["uninstall", "--yes"])).toEqual({
      code: 0,
      output: `${named()}\r\nlull is not installed.\r\n`,
    });
    expect(await lull(["uninstall"])).toEqual({ code: 0, stdout: "lull is not installed.\n", stderr: `${named()}\n` });
  });
});
