import { chmodSync, mkdirSync, mkdtempSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { ServiceAccount } from "lull/kinds";
import type { ControlPlane } from "../../cli/dev/control-plane.ts";
import { mebibytesIn } from "../../cli/manifests/options.ts";
import { parseObjects } from "../../cli/yaml.ts";
import { mountConfigMap } from "../../functions/tenancy/testing/kubelet.ts";
import { SYSTEM_NAMESPACE } from "../../shared/api/install.ts";
import { objectPath } from "../../shared/kube/paths.ts";
import { Container, type Mount, subject } from "./container.ts";

interface Volume {
  name: string;
  emptyDir?: object;
  configMap?: { name: string };
  projected?: { sources: { serviceAccountToken: { audience: string; path: string } }[] };
}

export interface PodSpec {
  serviceAccountName: string;
  volumes: Volume[];
  containers: {
    args: string[];
    env: { name: string; value: string }[];
    resources: { limits: { cpu: string; memory: string } };
    securityContext: { readOnlyRootFilesystem?: boolean };
    volumeMounts: { name: string; mountPath: string; readOnly?: boolean }[];
  }[];
}

export interface Surroundings {
  plane: ControlPlane;
  /** The pod's namespace, which is lull's own unless given. */
  namespace?: string;
  /** The data of each ConfigMap that a pod may mount. */
  configMaps: Record<string, Record<string, string>>;
  /** Variables that are added to the pod's, as Knative adds PORT. */
  env?: Record<string, string>;
}

/** Gives each pod of an install's manifests, by the name of its Service or Deployment. */
export function podsIn(manifests: string): Record<string, PodSpec> {
  return Object.fromEntries(
    parseObjects(manifests, "lull manifests").flatMap(({ metadata, spec }) =>
      spec?.template?.spec?.containers ? [[metadata.name, spec.template.spec]] : [],
    ),
  );
}

/** Makes a pod's container as a kubelet would: its limits, variables and volumes, and its account's token. */
export async function containerOf(pod: PodSpec, around: Surroundings) {
  const [{ args, env, resources, securityContext, volumeMounts }] = pod.containers;
  const { plane, configMaps, namespace = SYSTEM_NAMESPACE } = around;

  async function tokenFor(audiences?: string[]) {
    const path = `${objectPath(ServiceAccount, { namespace, name: pod.serviceAccountName })}/token`;
    const body = { spec: { audiences } };
    return (await plane.admin.call<{ status: { token: string } }>({ method: "POST", path, body })).status.token;
  }

  async function folderOf({ name, emptyDir, configMap, projected }: Volume) {
    if (emptyDir) return newFolder(0o777);
    if (configMap) return folderWith(configMaps[configMap.name]);
    if (!projected) throw new Error(`volume ${name} is of a type that this test cannot mount`);
    const [{ audience, path }] = projected.sources.map((source) => source.serviceAccountToken);
    return folderWith({ [path]: await tokenFor([audience]) });
  }

  const ca = readFileSync(plane.credentials.certFile, "utf8");
  const account = folderWith({ token: await tokenFor(), "ca.crt": ca, namespace });
  const mounts: Mount[] = [
    { source: account, destination: "/var/run/secrets/kubernetes.io/serviceaccount", readOnly: true },
  ];
  for (const { name, mountPath, readOnly } of volumeMounts) {
    // A mount inside a read-only one needs its folder made beforehand.
    const outer = mounts.findLast(({ destination }) => mountPath.startsWith(`${destination}/`));
    if (outer) mkdirSync(join(outer.source, posix.relative(outer.destination, mountPath)), { recursive: true });
    const source = await folderOf(pod.volumes.find((volume) => volume.name === name));
    mounts.push({ source, destination: mountPath, readOnly });
  }

  const { hostname, port } = new URL(plane.server);
  return new Container({
    args,
    env: {
      KUBERNETES_SERVICE_HOST: hostname,
      KUBERNETES_SERVICE_PORT: port,
      ...Object.fromEntries(env.map(({ name, value }) => [name, value.replaceAll("$$", "$")])),
      ...around.env,
    },
    mounts,
    readOnlyRoot: securityContext.readOnlyRootFilesystem,
    limits: { mebibytes: mebibytesIn(resources.limits.memory), cpus: Number(resources.limits.cpu) },
  });
}

function newFolder(mode: number) {
  const folder = mkdtempSync(join(subject.scratch, "volume-"));
  chmodSync(folder, mode);
  return folder;
}

function folderWith(files: Record<string, string>) {
  const folder = newFolder(0o755);
  mountConfigMap(folder, files);
  return folder;
}
