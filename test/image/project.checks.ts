import { ConfigMap } from "lull/kinds";
import { expect, it } from "vitest";
import { freePort } from "../../cli/dev/loopback.ts";
import { LULL_BIN, packagePath } from "../../cli/paths.ts";
import { copyExample, succeed } from "../support/project.ts";
import { useCluster } from "../support/use-cluster.ts";
import { containerOf, podsIn } from "./pod.ts";

/* The image is that of `lull new banner`. The cluster has Knative's CRDs, and nothing that would wake the function. */

const cluster = useCluster({ functions: "bundle-state" });

it("runs a project's function from its Dockerfile, as the project's manifests say", async () => {
  const manifests = await succeed(process.execPath, [LULL_BIN, "manifests", "--project", copyExample("banner")]);
  await cluster.kubectl(["apply", "-f", "-"], manifests);
  await cluster.kubectl(["wait", "--for=condition=Established", "crd/banners.banner.example.com"]);
  await cluster.kubectl(["apply", "-f", packagePath("examples/banner/examples/demo.yaml")]);

  const [namespace, PORT] = ["lull-banner", String(await freePort())];
  const around = { plane: cluster.dev.plane, namespace, configMaps: {}, env: { PORT } };
  const container = await containerOf(podsIn(manifests).banner, around);
  const ended = container.run();
  await expect.poll(() => container.output).toContain('"msg":"listening"');
  expect(container.proc("status")).toMatch(/^NSpid:.*\t1$/m);
  expect(container.proc("status")).toMatch(/^Uid:(\t65532){4}$/m);
  expect(container.proc("mounts")).toMatch(/^\S+ \/ \S+ ro,/m);

  const pass = (headers = {}) =>
    fetch(`http://127.0.0.1:${PORT}/reconcile/Banner/default/welcome`, { method: "POST", headers });
  const token = await cluster.kubectl(["-n", namespace, "create", "token", "lull.banner.proxy", "--audience=lull"]);
  expect((await pass()).status).toBe(401);
  expect(await (await pass({ authorization: `Bearer ${token.trim()}` })).json()).toMatchObject({ outcome: "done" });
  const page = await cluster.get(ConfigMap, { namespace: "default", name: "welcome" });
  expect(page.data).toEqual({ text: "Hello from a controller that sleeps" });
  console.log(`banner peaked at ${container.memory().peak} MiB`);

  container.signal("SIGTERM");
  expect(await ended).toBe(0);
});
