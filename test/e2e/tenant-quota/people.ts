import { toYaml } from "../../../cli/yaml.ts";
import type { TestCluster } from "../../support/cluster.ts";

export const ACCESS = { install: { settings: { LULL_TENANT_ACCESS: "true" } } };

/** Runs kubectl as a user, and gives `done` or the error. Each object in `input` is sent as a document. */
export function actingAs(cluster: TestCluster, user: string, ...groups: string[]) {
  const flags = ["--as", user, ...groups.flatMap((group) => ["--as-group", group])];
  return (command: string | string[], ...input: object[]) =>
    cluster.kubectl([...flags, ...(Array.isArray(command) ? command : command.split(" "))], toYaml(input)).then(
      () => "done",
      ({ message }) => message as string,
    );
}

/** The arguments of a merge patch. */
export const patching = (target: string, body: object, ...flags: string[]) => [
  "patch",
  ...target.split(" "),
  "--type=merge",
  `--patch=${JSON.stringify(body)}`,
  ...flags,
];
