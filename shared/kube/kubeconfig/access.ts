import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { impersonationOf, type Target } from "./target.ts";

/** How another program reaches the same cluster as the same user. `kubeconfig` is a value for `KUBECONFIG`. */
export type ClusterAccess =
  { kubeconfig: string; context?: string } | { server: string; caFile: string; tokenFile: string };

/** The copies that this process has written, by their content. */
const copies = new Map<string, string>();

/**
 * The access is for a program that impersonates someone. helm's `--kube-as-user` replaces only `as`, and would give
 * that user the kubeconfig's `as-groups`. So a kubeconfig that impersonates is handed over as a copy that does not.
 */
export function accessOf({ files, context, cluster, user }: Target): ClusterAccess {
  if (context === undefined) {
    const { server = "", "certificate-authority": caFile = "" } = cluster;
    return { server, caFile, tokenFile: user.tokenFile ?? "" };
  }
  // KUBECONFIG cannot name a file that has the list's delimiter in its path.
  if (!user.as && !files.some((file) => file.includes(delimiter)))
    return { kubeconfig: files.join(delimiter), context };
  const own = Object.fromEntries(Object.entries(user).filter(([field]) => !(field in impersonationOf(user))));
  return { kubeconfig: privateFile(JSON.stringify(kubeconfigOf(context, cluster, own))), context };
}

/** The content of a kubeconfig file whose one cluster, user and context all have this name. */
export function kubeconfigOf(name: string, cluster: object, user: object): object {
  const contexts = [{ name, context: { cluster: name, user: name } }];
  return { apiVersion: "v1", kind: "Config", clusters: [{ name, cluster }], users: [{ name, user }], contexts };
}

/** Only this user can read the file, and it goes when the process exits. */
function privateFile(content: string): string {
  const known = copies.get(content);
  if (known) return known;
  const folder = mkdtempSync(join(tmpdir(), "lull-kubeconfig-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  const file = join(folder, "config");
  writeFileSync(file, content, { mode: 0o600 });
  copies.set(content, file);
  return file;
}
