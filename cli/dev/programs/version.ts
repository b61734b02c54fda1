export const DEFAULT_KUBERNETES = "1.34";

/** The version of Kubernetes that `LULL_KUBERNETES` asks for, such as `1.32` or `1.32.9`. */
export function chosenKubernetes(env: NodeJS.ProcessEnv = process.env): string | undefined {
  if (!env.LULL_KUBERNETES) return undefined;
  const version = /^v?(1\.\d+(?:\.\d+)?)$/.exec(env.LULL_KUBERNETES)?.[1];
  if (!version) throw new Error(`LULL_KUBERNETES is "${env.LULL_KUBERNETES}", which is not a version such as 1.32`);
  return version;
}
