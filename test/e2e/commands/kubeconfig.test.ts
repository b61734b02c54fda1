import { readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { afterEach, expect, it, vi } from "vitest";
import { findProgram } from "../../../cli/dev/programs.ts";
import { loadKubeConfig } from "../../../shared/kube/kubeconfig/config.ts";
import { run, scratchFolder } from "../../support/lull.ts";
import { aKubeconfig, NO_CLUSTER, writeFiles } from "./kubeconfig-files.ts";

/* lull and `kubectl config view` read the same files. Neither opens a connection. */

interface Row {
  name: string;
  files: Record<string, string | Buffer>;
  /** The entries of KUBECONFIG. The default is all the files. */
  list?: string[];
  kubeconfig?: string;
  context?: string;
}

const kubectl = await findProgram("kubectl");
const SECRET = "s3cret";
const staging = aKubeconfig("staging", { user: { token: SECRET }, context: { namespace: "team" } });
const prod = aKubeconfig("prod", { user: { token: "other" } });
const insecure = (word: string) => staging.replace("server:", `insecure-skip-tls-verify: ${word}\n      server:`);

afterEach(() => vi.unstubAllEnvs());

function setUp({ files, list = Object.keys(files), kubeconfig, context }: Row) {
  const dir = scratchFolder();
  writeFiles(dir, files);
  const KUBECONFIG = list.map((file) => file && join(dir, file)).join(delimiter);
  for (const [name, value] of Object.entries({ ...NO_CLUSTER, HOME: dir, KUBECONFIG })) vi.stubEnv(name, value);
  const choice = { kubeconfig: kubeconfig && join(dir, kubeconfig), context };
  const flags = Object.entries(choice).flatMap(([name, value]) => (value ? [`--${name}=${value}`] : []));
  return {
    load: () => loadKubeConfig(choice),
    view: () => run(kubectl, ["config", "view", "--minify", "--flatten", "--raw", "-o", "json", ...flags]),
  };
}

it.each<Row>([
  { name: "the first file's current-context", files: { staging, prod } },
  {
    name: "a later current-context, if the first file has none",
    files: { staging: aKubeconfig("staging", { top: { "current-context": "" } }), prod },
  },
  { name: "a missing file", files: { prod }, list: ["gone", "prod"] },
  { name: "empty files", files: { empty: "", comment: "# nothing\n", braces: "{}", prod } },
  { name: "empty and repeated entries of the list", files: { staging }, list: ["", "staging", "", "staging"] },
  { name: "lists that are null", files: { bare: "clusters: null\nusers:\ncontexts: []\n", prod } },
  {
    name: "the whole of the first entry of each name",
    files: {
      prod,
      later: aKubeconfig("prod", {
        cluster: { server: "https://later.invalid", "tls-server-name": "later" },
        user: { token: "later", as: "later" },
        context: { namespace: "later" },
      }),
    },
  },
  {
    name: "a context whose cluster and user are in other files",
    files: { mixed: aKubeconfig("mixed", { context: { cluster: "prod", user: "staging" } }), staging, prod },
  },
  {
    name: "a broken entry that is not in use",
    files: { staging, half: aKubeconfig("half", { cluster: { server: undefined }, context: { cluster: undefined } }) },
  },
  { name: "--context", files: { staging, prod }, context: "prod" },
  { name: "--kubeconfig alone, whatever KUBECONFIG says", files: { staging, prod }, kubeconfig: "prod" },
  { name: "the file in the home folder", files: { ".kube/config": prod }, list: [] },
  { name: "KUBECONFIG before the home folder", files: { ".kube/config": prod, staging }, list: ["staging"] },
  {
    name: "paths beside the file that names them",
    files: {
      "a/config": aKubeconfig("a", { cluster: { "certificate-authority": "ca" }, context: { user: "b" } }),
      "b/config": aKubeconfig("b", { user: { "client-certificate": "./cert", "client-key": "../key" } }),
      ...{ "a/ca": "a's CA", "b/ca": "b's CA", "b/cert": "b's certificate", key: "b's key" },
    },
    list: ["a/config", "b/config"],
  },
  { name: "a byte order mark and CRLF", files: { staging: `\uFEFF${staging.replaceAll("\n", "\r\n")}` } },
  { name: "only the first document of a file", files: { both: `${staging}---\n${prod}` } },
  { name: "the last of a repeated key", files: { staging: `${staging}current-context: prod\n`, prod } },
  { name: "`no` as false", files: { staging: insecure("no") } },
  { name: "`yes` as true", files: { staging: insecure("yes") } },
  { name: "a name that looks like a date", files: { dated: staging.replaceAll("staging\n", "2030-01-01\n") } },
  { name: "merge keys", files: { staging: `x: &x {as: ann}\n${staging.replace("token:", "<<: *x\n      token:")}` } },
])("takes what kubectl takes: $name", async (row) => {
  const { load, view } = setUp(row);
  const { stdout, stderr } = await view();
  expect(stderr).toBe("");
  const { clusters, users, contexts, "current-context": current } = JSON.parse(stdout);
  const [{ cluster }, { user }, { context }] = [clusters[0], users[0], contexts[0]];

  const config = load();
  const [ownCluster, ownUser] = [config.getCurrentCluster(), config.getCurrentUser()];
  const flat = (file?: string) => file && readFileSync(file, "base64");
  expect({
    current: config.getCurrentContext(),
    namespace: config.getContextObject(current)?.namespace ?? "default",
    cluster: [ownCluster?.server, ownCluster?.tlsServerName, ownCluster?.skipTLSVerify, flat(ownCluster?.caFile)],
    user: [ownUser?.token, config.target.user.as, flat(ownUser?.certFile), flat(ownUser?.keyFile)],
  }).toEqual({
    current,
    namespace: context.namespace ?? "default",
    cluster: [
      cluster.server,
      cluster["tls-server-name"],
      cluster["insecure-skip-tls-verify"] ?? false,
      cluster["certificate-authority-data"],
    ],
    user: [user.token, user.as, user["client-certificate-data"], user["client-key-data"]],
  });
});

it.each<Row & { cause: RegExp }>([
  { name: "no kubeconfig at all", files: {}, cause: /there is no kubeconfig at .*\.kube.config/ },
  {
    name: "a KUBECONFIG of missing files, beside a file in the home folder",
    files: { ".kube/config": prod },
    list: ["gone"],
    cause: /there is no kubeconfig at .*gone/,
  },
  { name: "a missing --kubeconfig", files: { prod }, kubeconfig: "gone", cause: /gone.*ENOENT/ },
  { name: "a folder in the list", files: { "a/config": "", prod }, list: ["a", "prod"], cause: /EISDIR/ },
  {
    name: "no current-context",
    files: { prod: aKubeconfig("prod", { top: { "current-context": undefined } }) },
    cause: /no current-context.*--context/,
  },
  { name: "a mistyped --context", files: { prod }, context: "prd", cause: /no context "prd"/ },
  {
    name: "a first current-context that names nothing",
    files: { first: "current-context: gone\n", prod },
    cause: /no context "gone"/,
  },
  { name: "a missing cluster", files: { a: aKubeconfig("a", { context: { cluster: "b" } }) }, cause: /cluster "b"/ },
  { name: "a missing user", files: { a: aKubeconfig("a", { context: { user: "b" } }) }, cause: /user "b"/ },
  {
    name: "a name twice in one file",
    files: { twice: staging.replace("users:\n", "users:\n  - {name: staging, user: {}}\n") },
    cause: /twice.*users.*"staging" twice/,
  },
  { name: "a later file that is no YAML", files: { prod, bad: `${staging}\t[` }, cause: /bad: .*line \d+/ },
  { name: "a file that holds only a token", files: { token: SECRET, prod }, cause: /token: .*not a map/ },
  { name: "another kind of file", files: { pod: "apiVersion: v1\nkind: Pod\n", prod }, cause: /pod: .*kind/ },
  { name: "text for a boolean", files: { a: insecure('"false"') }, cause: /insecure-skip-tls-verify.*true or false/ },
  {
    name: "text for a list",
    files: { a: aKubeconfig("a", { user: { as: "ann", "as-groups": "team" } }) },
    cause: /as-groups.*list/,
  },
])("refuses what kubectl refuses: $name", async ({ cause, ...row }) => {
  const { load, view } = setUp(row);

  expect((await view()).code).toBe(1);
  expect(load).toThrow(cause);
  expect(load).not.toThrow(SECRET);
});
