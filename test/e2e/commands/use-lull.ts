import { delimiter, dirname } from "node:path";
import { expect } from "vitest";
import type { TestCluster } from "../../support/cluster.ts";
import { lull } from "../../support/lull.ts";

/** Standard error without its first line, if that names the context and the server. */
export const afterContext = (stderr: string) => stderr.replace(/^context ".*", server \S+\n/, "");

/** The built command, aimed at a test's cluster, with helm on its PATH. */
export function lullOn(cluster: TestCluster) {
  const run = (args: string[], input?: string) => {
    const { kubeconfig, programs } = cluster.dev.plane;
    const PATH = [dirname(programs.helm), process.env.PATH].join(delimiter);
    return lull(args, { env: { KUBECONFIG: kubeconfig, PATH }, input });
  };
  const text = async (args: string[], input?: string) => {
    const { code, stdout, stderr } = await run(args, input);
    expect({ code, stderr: afterContext(stderr) }, stdout).toEqual({ code: 0, stderr: "" });
    return stdout;
  };
  const json = async (args: string[], input?: string) => JSON.parse(await text([...args, "-o", "json"], input));
  return { run, text, json };
}

/** A write as `op Kind/namespace/name`. */
export function nameOf({ op, kind, namespace, name }: Record<string, string>) {
  return `${op} ${[kind, namespace, name].filter(Boolean).join("/")}`;
}
