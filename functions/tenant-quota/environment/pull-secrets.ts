import { defineSetting, type Feature, patch, util, type Write } from "lull";
import { type Obj, ServiceAccount } from "lull/kinds";
import { parseBoolean } from "lull/schema";

const PREFIX = "application.kubegems.io/imagePullSecrets-";

export const PULL_SECRETS = defineSetting("LULL_PULL_SECRETS", "true", parseBoolean);

export const pullSecrets: Feature = {
  name: "pull-secrets",
  setting: PULL_SECRETS,
  kinds: [ServiceAccount],
  rbac: [{ kind: ServiceAccount, verbs: ["get", "patch"] }],
};

/** Lists the Secrets that an Environment's annotations name, by ServiceAccount. */
export function pullSecretsOf({ metadata }: Obj): Map<string, string[]> {
  return new Map(
    Object.entries(metadata.annotations ?? {})
      .filter(([key]) => key.startsWith(PREFIX))
      .map(([key, list]) => [key.slice(PREFIX.length), list.split(",").flatMap((name) => name.trim() || [])]),
  );
}

export interface PullSecretChange {
  account: ServiceAccount;
  wanted: { name: string }[];
}

/** Lists the ServiceAccounts whose pull secrets are not those that the Environment names. */
export function pullSecretChanges(environment: Obj, accounts: ServiceAccount[]): PullSecretChange[] {
  const secrets = pullSecretsOf(environment);
  return accounts.flatMap((account) => {
    const wanted = [...new Set(secrets.get(account.metadata.name))].map((name) => ({ name }));
    return util.sameJson(account.imagePullSecrets ?? [], wanted) ? [] : { account, wanted };
  });
}

export function pullSecretWrites(environment: Obj, accounts: ServiceAccount[]): Write[] {
  return pullSecretChanges(environment, accounts).map(({ account, wanted }) => ({
    ...patch(ServiceAccount, account, { imagePullSecrets: wanted }),
    sequence: `account ${account.metadata.name}`,
  }));
}
