import { join } from "node:path";
import { expect, it } from "vitest";
import { findProgram } from "../../../cli/dev/programs.ts";
import { runGuide } from "../../support/guide.ts";
import { lull, run, startDev } from "../../support/lull.ts";
import { copyExample, edit } from "../../support/project.ts";

/** Starts a project's demo, and gives a way to run kubectl and lull against it. */
async function demoOf(dir: string) {
  const dev = startDev(["--project", dir, "--demo"]);
  await dev.says(/^demo: done/m);
  const env = { KUBECONFIG: await dev.kubeconfig(), KUBECACHEDIR: join(dir, "kubectl") };
  const program = await findProgram("kubectl");
  const kubectl = (args: string, input?: string) => run(program, args.split(" "), { env, input });
  const own = (args: string, input?: string) => lull([...args.split(" "), "--project", dir], { env, input });
  return { dev, kubectl, own, env };
}

it("runs every command for a project, and follows its source", { timeout: 300_000 }, async () => {
  const dir = copyExample("banner");
  const { dev, kubectl, own } = await demoOf(dir);
  const page = async () => (await kubectl("get configmap welcome -o jsonpath={.data.text}")).stdout;

  await expect.poll(async () => (await own("status")).stdout).toMatch(/Banner\/default\/welcome +True +Ready/);
  const answers = {
    "explain banner/welcome": "Wakes for: ConfigMap in default",
    "plan --delete banner/welcome": "ConfigMap default/welcome",
    "reconcile banner/welcome": "done, 0 changes",
    "rollout status banner/welcome": "is up to date",
    sweep: "banner",
    "doctor --probe": "a Banner went through source, broker and function",
  };
  for (const [args, text] of Object.entries(answers))
    expect(await own(args), args).toMatchObject({ code: 0, stdout: expect.stringContaining(text) });

  expect((await own("rollout pause banner/welcome")).stdout).toContain("paused");
  expect(await kubectl("wait banner/welcome --for=condition=Paused")).toMatchObject({ code: 0 });
  expect((await own("rollout resume banner/welcome")).stdout).toContain("resumed");

  edit(dir, "src/plan.ts", "{ data: { text } }", "{ data: { text: text.toUpperCase( } }");
  await dev.says(/^not rebuilt: src\/plan\.ts:\d+:\d+: /m);
  edit(dir, "src/plan.ts", "toUpperCase(", "toUpperCase()");
  await expect.poll(page).toBe("HELLO FROM A CONTROLLER THAT SLEEPS");

  // This changes the install too: it gains an admission server.
  edit(dir, "src/index.ts", "  admission: false,\n", "");
  const blank = () => kubectl('patch banner welcome --dry-run=server --type=merge -p {"spec":{"text":""}}');
  await expect.poll(async () => (await blank()).stderr).toContain("spec.text: must not be blank");
  expect(await dev.stop(), dev.output).toBe(0);
});

it("runs the guide to writing a controller", { timeout: 300_000 }, async () => {
  const cwd = copyExample("banner");
  const { env, kubectl } = await demoOf(cwd);
  await runGuide("docs/guides/write-a-controller.md", env.KUBECONFIG, { cwd });
  expect((await kubectl("get configmap welcome -o jsonpath={.data.text}")).stdout).toMatch(/^Good morning/);
  expect((await kubectl("get ksvc -n lull-banner -o name")).stdout).toBe("");
});

it("shows, plans and releases a labelled root", { timeout: 300_000 }, async () => {
  const { dev, kubectl, own } = await demoOf(copyExample("secret-copier"));
  const SOURCE = "secret/registry-login -n shared-secrets";
  const source = async () => JSON.parse((await kubectl(`get ${SOURCE} -o json`)).stdout);
  expect(dev.output).toContain("Secret/shared-secrets/registry-login is Ready: Namespaces with a copy: 2");
  expect(Object.keys((await source()).metadata.annotations)).toContain("secret-copier.lull.dev/status");

  const { stdout } = await own("status -o json");
  expect(JSON.parse(stdout).roots).toMatchObject([{ name: "registry-login", ready: "True" }]);
  expect((await own("explain secret/registry-login -n shop")).stderr).toContain("with the labels secret-copier");
  const rotated = JSON.stringify({ ...(await source()), data: { password: btoa("the-next-one") } });
  const planned = await own("plan -f -", rotated);
  expect(planned.stdout).toMatch(/Secret\/billing\/registry-login[\s\S]*Secret\/shop\/registry-login/);
  const explained = await own(`explain ${SOURCE}`);
  expect(explained.stdout).toMatch(/Ready +True/);
  for (const value of ["the-next-one", "not-a-real-one"].flatMap((each) => [each, btoa(each)]))
    expect(planned.stdout + explained.stdout + dev.output).not.toContain(value);
  expect(await own("doctor")).toMatchObject({ code: 0 });

  expect((await own("uninstall")).stdout).toContain("remove marks from Secret/shared-secrets/registry-login");
  const { finalizers, annotations } = (await source()).metadata;
  expect([finalizers, Object.keys(annotations)]).toEqual([undefined, ["secret-copier.example.com/to"]]);
  expect((await kubectl("get secret registry-login -n shop")).code).toBe(0);
});
