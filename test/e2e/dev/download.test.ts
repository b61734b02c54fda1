import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, writeFileSync } from "node:fs";
import { createServer, type RequestListener, type ServerResponse } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { afterEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { LOOPBACK, listenOnLoopback } from "../../../cli/dev/loopback.ts";
import { cachePath } from "../../../cli/dev/programs/cache.ts";
import { download } from "../../../cli/dev/programs/download.ts";
import { PROGRAMS, releaseOf } from "../../../cli/dev/programs/releases.ts";
import { controlPlanePrograms, findProgram } from "../../../cli/dev/programs.ts";
import { LULL_BIN } from "../../../cli/paths.ts";
import { loopbackCertificate } from "../../support/certificate.ts";
import { run, scratchFolder } from "../../support/lull.ts";
import { makersFiles, type Routes, serveMirror, sha256, tarball } from "./mirror.ts";

const ARCH = process.arch === "x64" ? "amd64" : process.arch;
const HELM = `/get.helm.sh/helm-v4.2.0-linux-${ARCH}.tar.gz`;
const ETCD = `/github.com/etcd-io/etcd/releases/download/v3.6.14/etcd-v3.6.14-linux-${ARCH}.tar.gz`;
const files = await makersFiles(ARCH);
const helmArchive = files[HELM] as Buffer;
const otherArchive = await tarball({ README: "no program" });
const { key, cert } = await loopbackCertificate("mirror.test");

/** Leaves this process with no program, no conda client, an empty cache, and a mirror with these routes. */
async function withOnlyNode(routes: Routes, tls?: { key: string; cert: string }) {
  const [empty, mirror] = [scratchFolder(), await serveMirror(routes, tls)];
  writeFileSync(join(empty, "ca.pem"), cert);
  const env = { PATH: empty, KUBEBUILDER_ASSETS: "", XDG_CACHE_HOME: empty, LULL_KUBERNETES: "" };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  vi.stubEnv("SSL_CERT_FILE", join(empty, "ca.pem"));
  vi.stubEnv("LULL_DOWNLOAD_MIRROR", mirror.url);
  return mirror;
}

const outputOf = async (path: string) => (await run(path, [])).stdout.trim();
const cached = () => readdirSync(cachePath());
const redirect =
  (location: string): RequestListener =>
  (_, response) =>
    response.writeHead(302, { location }).end();
const sendHalf = (response: ServerResponse, then?: () => void) =>
  response.writeHead(200, { "content-length": 2 ** 21 }).write(Buffer.alloc(2 ** 20), then);

afterEach(() => void vi.unstubAllEnvs().useRealTimers());

it("starts every test with downloads forbidden", () => {
  expect(process.env.LULL_DOWNLOAD_MIRROR).toBe("off");
});

it.each([
  { platform: "darwin", arch: "arm64" },
  { platform: "linux", arch: "riscv64" },
] as const)("has no download for $platform on $arch", (on) => {
  expect(releaseOf("kube-apiserver", "1.34", on)).toBeUndefined();
});

describe.skipIf(!releaseOf("etcd", "1.34"))("with only Node", () => {
  it("downloads each program once", async () => {
    const { asked, port } = await withOnlyNode(files);
    const progress = vi.fn();
    const programs = await controlPlanePrograms({ progress });

    for (const program of PROGRAMS) expect(await outputOf(programs[program])).toBe(`${program} ${ARCH}`);
    expect(progress).toHaveBeenCalledWith(expect.stringContaining(`downloading etcd 3.6.14 from ${LOOPBACK}:${port}`));
    expect(progress).toHaveBeenCalledWith("  etcd has the published checksum");
    expect(cached()).toHaveLength(PROGRAMS.length);

    vi.stubEnv("LULL_DOWNLOAD_MIRROR", "off");
    expect(await controlPlanePrograms()).toEqual(programs);
    expect(asked.toSorted()).toEqual(Object.keys(files).toSorted());
  });

  it("keeps amd64's and arm64's programs apart", async () => {
    const served = {};
    await withOnlyNode(served);
    const paths = [];
    for (const [arch, named] of [
      ["x64", "amd64"],
      ["arm64", "arm64"],
    ] as const) {
      Object.assign(served, await makersFiles(named));
      for (const program of PROGRAMS)
        paths.push(await download(releaseOf(program, "1.34", { platform: "linux", arch })));
    }

    expect(await Promise.all(paths.map(outputOf))).toEqual(
      ["amd64", "arm64"].flatMap((arch) => PROGRAMS.map((program) => `${program} ${arch}`)),
    );
  });

  it.each([
    ["1.32", "1.32.3"],
    ["v1.32.9", "1.32.9"],
    ["1.35", "1.35.0"],
  ])("takes LULL_KUBERNETES=%s as %s, whatever is on the PATH", async (setting, version) => {
    await withOnlyNode(await makersFiles(ARCH, version));
    writeFileSync(join(String(process.env.PATH), "kubectl"), "");
    vi.stubEnv("LULL_KUBERNETES", setting);

    expect(await findProgram("kubectl")).toBe(cachePath(`kubectl-v${version}-${ARCH}`, "kubectl"));
  });

  it.each([
    ["LULL_KUBERNETES", "latest", "not a version such as 1.32"],
    ["LULL_DOWNLOAD_MIRROR", "/srv/mirror", "an http or https URL"],
    ["LULL_DOWNLOAD_MIRROR", `http://me:secret@${LOOPBACK}`, "with no login"],
    ["LULL_DOWNLOAD_MIRROR", "off", "helm is not in KUBEBUILDER_ASSETS or on the PATH"],
  ])("downloads nothing with %s=%s", async (name, value, cause) => {
    const { asked } = await withOnlyNode(files);
    vi.stubEnv(name, value);

    await expect(findProgram("helm")).rejects.toThrow(cause);
    expect(asked).toEqual([]);
  });

  it("follows redirects, from a mirror in a folder to another server", async () => {
    const other = await serveMirror({ "/moved": redirect(HELM), ...files }, { key, cert });
    const { url } = await withOnlyNode({
      [`/folder${HELM}`]: redirect(`${other.url}/moved`),
      [`/folder${HELM}.sha256`]: redirect(`${other.url}${HELM}.sha256`),
    });
    vi.stubEnv("LULL_DOWNLOAD_MIRROR", `${url}/folder/`);

    expect(await outputOf(await findProgram("helm"))).toBe(`helm ${ARCH}`);
  });

  it("refuses a redirect from https to http", async () => {
    const plain = await serveMirror(files);
    await withOnlyNode({ ...files, [HELM]: redirect(plain.url + HELM) }, { key, cert });

    await expect(findProgram("helm")).rejects.toThrow(`it redirects to ${plain.url}, which is not https`);
    expect(plain.asked).toEqual([]);
  });

  it("goes through HTTPS_PROXY", async () => {
    const { port } = await withOnlyNode(files, { key, cert });
    const tunnels: unknown[] = [];
    const proxy = createServer().on("connect", ({ url }, client) => {
      tunnels.push(url);
      client.write("HTTP/1.1 200 OK\r\n\r\n");
      pipeline(client, connect(port, LOOPBACK), client, () => {});
    });
    onTestFinished(() => void proxy.close());
    vi.stubEnv("HTTPS_PROXY", `http://${LOOPBACK}:${await listenOnLoopback(proxy)}`);
    vi.stubEnv("NO_PROXY", "other.test");
    vi.stubEnv("LULL_DOWNLOAD_MIRROR", "https://mirror.test");

    expect(await outputOf(await findProgram("helm"))).toBe(`helm ${ARCH}`);
    expect(tunnels).toEqual(["mirror.test:443", "mirror.test:443"]);
  });

  it.each<{ name: string; routes: Routes; cause: string }>([
    {
      name: "a wrong checksum",
      routes: { [HELM]: otherArchive },
      cause: `${HELM} has the SHA-256 ${sha256(otherArchive)}, but ${sha256(helmArchive)} is published`,
    },
    { name: "a web page for a checksum", routes: { [`${HELM}.sha256`]: "<html>" }, cause: "has no SHA-256 for helm" },
    { name: "a missing checksum", routes: { [`${HELM}.sha256`]: "" }, cause: `${HELM}.sha256: the answer is 404` },
    { name: "a missing file", routes: { [HELM]: "" }, cause: `${HELM}: the answer is 404` },
    {
      name: "a cut download",
      routes: { [HELM]: (_, response) => sendHalf(response, () => response.socket?.end()) },
      cause: "the connection was cut at",
    },
    { name: "endless redirects", routes: { [HELM]: redirect(HELM) }, cause: "it redirects more than 10 times" },
    {
      name: "an archive without the program",
      routes: { [HELM]: otherArchive, [`${HELM}.sha256`]: sha256(otherArchive) },
      cause: `the archive has no linux-${ARCH}/helm`,
    },
    {
      name: "a file that is no archive",
      routes: { [HELM]: "text", [`${HELM}.sha256`]: sha256("text") },
      cause: "incorrect header check",
    },
  ])("keeps nothing of $name, and works at the next try", async ({ routes, cause }) => {
    const served = { ...files, ...routes };
    await withOnlyNode(served);

    await expect(findProgram("helm")).rejects.toThrow(cause);
    expect(cached()).toEqual([]);

    Object.assign(served, files);
    expect(await outputOf(await findProgram("helm"))).toBe(`helm ${ARCH}`);
  });

  it("shows how far it is, and gives up on a download that stalls", async () => {
    await withOnlyNode({ ...files, [HELM]: (_, response) => sendHalf(response) });
    vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
    const progress = vi.fn();
    const failure = findProgram("helm", { progress }).catch(String);
    const saved = () => cached().flatMap((name) => readdirSync(cachePath(name)));
    while (!saved().includes("download")) await new Promise(setImmediate);
    while (vi.getTimerCount() > 0) await vi.advanceTimersToNextTimerAsync();

    expect(await failure).toContain("nothing came for 60 s");
    expect(progress).toHaveBeenCalledWith(expect.stringMatching(/^ {2}\d\.\d of 2\.0 MiB$/));
    expect(cached()).toEqual([]);
  });

  it("lets two runs download at once", async () => {
    const waiting: ServerResponse[] = [];
    const answerBoth: RequestListener = (_, response) => {
      if (waiting.push(response) === 2) for (const each of waiting) each.end(helmArchive);
    };
    await withOnlyNode({ ...files, [HELM]: answerBoth });
    const [one, other] = await Promise.all([findProgram("helm"), findProgram("helm")]);

    expect([other, await outputOf(one)]).toEqual([one, `helm ${ARCH}`]);
    expect(cached()).toEqual([`helm-v4.2.0-${ARCH}`]);
  });

  it.each([
    { signal: "SIGINT", code: 0, left: 0 },
    { signal: "SIGKILL", code: null, left: 1 },
  ] as const)("has only whole programs in the cache after $signal and another run", async ({ signal, code, left }) => {
    await withOnlyNode({ ...files, [ETCD]: (_, response) => sendHalf(response, () => dev.kill(signal)) });
    const dev = spawn(process.execPath, [LULL_BIN, "dev", "--dir", scratchFolder()], { stdio: "ignore" });

    expect((await once(dev, "exit"))[0]).toBe(code);
    expect(cached()).toHaveLength(left);
    await findProgram("helm");
    expect(cached()).toEqual([`helm-v4.2.0-${ARCH}`]);
  });
});
