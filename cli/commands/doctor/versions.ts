import { Deployment } from "../../../shared/kube/kinds.ts";
import type { Fault, Finding, Installation } from "./check.ts";

/** The least minor versions, which docs/guides/install.md names. An older Knative ignores lull's annotations without a word. */
export const LEAST = { Kubernetes: "1.32", "Knative Serving": "1.19", "Knative Eventing": "1.19" };

export async function checkVersions({ rest, read }: Installation): Promise<Finding> {
  const labelOf = async (namespace: string, name: string): Promise<string | undefined> =>
    (await read.get(Deployment, { namespace, name }))?.metadata.labels?.["app.kubernetes.io/version"];
  return judgeVersions({
    Kubernetes: (await rest.call<{ gitVersion: string }>({ method: "GET", path: "/version" })).gitVersion,
    "Knative Serving": await labelOf("knative-serving", "controller"),
    "Knative Eventing": await labelOf("knative-eventing", "eventing-controller"),
  });
}

/** A version that is no number, as in a build from source, passes as unknown. */
export function judgeVersions(versions: Record<keyof typeof LEAST, string | undefined>): Finding {
  const found = Object.entries(LEAST).map(([name, least]) => {
    const minor = /^v?(\d+\.\d+)/.exec(versions[name as keyof typeof LEAST] ?? "")?.[1];
    return { name, least, minor };
  });
  const faults = found.flatMap(({ name, least, minor }): Fault[] =>
    minor && minor.localeCompare(least, "en", { numeric: true }) < 0
      ? [{ fault: `${name} is ${minor}, and lull needs ${least} or newer`, cure: `upgrade ${name}` }]
      : [],
  );
  return { summary: found.map(({ name, minor = "of an unknown version" }) => `${name} ${minor}`).join(", "), faults };
}
