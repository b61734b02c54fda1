import { Resolver } from "node:dns/promises";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Child } from "../../../cli/dev/child.ts";
import { freePort, LOOPBACK } from "../../../cli/dev/loopback.ts";
import { cachedProgram } from "../../../cli/dev/programs.ts";

/** A real CoreDNS on loopback that knows one hosts file, and forwards nothing. */
export async function startCoreDns(dir: string, hosts: string) {
  const program = await cachedProgram("coredns", "coredns");
  const port = await freePort();
  const [hostsFile, corefile] = [join(dir, "hosts"), join(dir, "Corefile")];
  writeFileSync(hostsFile, hosts);
  writeFileSync(
    corefile,
    `.:${port} {\n  bind ${LOOPBACK}\n  hosts ${hostsFile} {\n    ttl 5\n    fallthrough\n  }\n}\n`,
  );
  const child = new Child(program, ["-conf", corefile], { log: join(dir, "logs", "coredns.log") });
  const resolver = new Resolver({ timeout: 1000, tries: 1 });
  resolver.setServers([`${LOOPBACK}:${port}`]);
  return { resolve: async (name: string) => (await resolver.resolve4(name)).sort(), stop: () => child.stop(0) };
}
