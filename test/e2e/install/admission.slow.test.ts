import { connect } from "node:tls";
import { create } from "lull";
import { Secret, ValidatingWebhookConfiguration } from "lull/kinds";
import { expect, it, onTestFinished } from "vitest";
import { startAdmission } from "../../../cli/dev/admission.ts";
import { demoObjectsOf } from "../../../cli/dev/demo.ts";
import { freePort } from "../../../cli/dev/loopback.ts";
import { functionNamed } from "../../../cli/registry.ts";
import { inSystem } from "../../../shared/api/install.ts";
import { useCluster } from "../../support/use-cluster.ts";

const cluster = useCluster({
  functions: "machine-deployment",
  admission: true,
  settings: { LULL_CERT_LIFETIME: "50s" },
});
const SECRET = inSystem("lull-admission-tls");

/** The serial number of the certificate at a port. It fails unless the webhooks' present caBundle vouches for it. */
async function servedAt(port: number) {
  const { webhooks = [] } = await cluster.get(ValidatingWebhookConfiguration, { name: "lull" });
  const options = {
    host: "127.0.0.1",
    port,
    servername: "admission.lull-system.svc",
    ca: atob(webhooks[0].clientConfig.caBundle ?? ""),
  };
  return new Promise<string>((resolve, reject) => {
    const socket = connect(options, () => {
      resolve(socket.getPeerCertificate().serialNumber);
      socket.destroy();
    }).on("error", reject);
  });
}

/** Has the API server call the webhook, and stores nothing. */
async function admit(namespace: string, change = {}) {
  const object = demoObjectsOf(functionNamed("machine-deployment")).find(({ kind }) => kind === "MachineDeployment");
  const body = { ...object, metadata: { namespace, name: "trial" }, spec: { ...Object(object?.spec), ...change } };
  const result = await cluster.dryRun(create(await cluster.dev.applier.kindOf(body), body));
  return result.outcome === "refused" ? result.message : result.outcome;
}

it("refuses a bad object by its field's path, but never in lull-system", async () => {
  const selector = { matchLabels: { not: "the-template" } };
  expect(await admit("default", { selector })).toMatch(/denied the request: spec\./);
  expect(await admit("lull-system", { selector })).toBe("done");
});

it("agrees between two replicas that start at once, and renews with no restart and no failed request", async () => {
  const ports = [Number(cluster.dev.admission?.port), await freePort()];
  await cluster.dev.admission?.child.stop(0);
  await cluster.patch(Secret, SECRET, { data: null });
  const second = await startAdmission(cluster.dev, ports[1], () => {});
  onTestFinished(() => second.child.stop(0));
  await Promise.all([cluster.dev.startAdmission(ports[0]), second.ready]);

  const [first] = await cluster.until(
    "the API server to trust them",
    async () => (await admit("default")) === "done" && Promise.all(ports.map(servedAt)),
  );
  expect(await Promise.all(ports.map(servedAt))).toEqual([first, first]);

  const failures: unknown[] = [];
  await cluster.until("both to serve a successor", async () => {
    const [verdict, ...serials] = await Promise.all([admit("default"), ...ports.map(servedAt)]).catch((error) => [
      error,
      first,
    ]);
    if (verdict !== "done") failures.push(verdict);
    return !serials.includes(first);
  });
  expect(failures).toEqual([]);
  expect(await admit("default")).toBe("done");
  expect([second.child.alive, cluster.dev.admission?.child.alive]).toEqual([true, true]);
});
