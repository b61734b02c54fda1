import { identityOf, SYSTEM_NAMESPACE } from "../../shared/api/install.ts";
import { BROKER } from "../../shared/api/settings.ts";
import { ApiServerSource, Broker, destination, EventPolicy } from "../../shared/knative/kinds.ts";
import { type Manifest, sameType } from "../../shared/kube/objects.ts";
import { ADMISSION } from "../../shared/server/admission/names.ts";
import { hasAdmission } from "./admission.ts";
import { sources } from "./eventing.ts";
import { manifest } from "./manifest.ts";
import { type InstallOptions, settingIn } from "./options.ts";

/** Knative gives each source a ServiceAccount, whose name starts with at least this much of the source's. */
const KEPT_OF_NAME = 31;

/** Lets only lull's sources, functions and admission server send to the Broker. It needs Eventing's OIDC. */
export function eventPolicy(options: InstallOptions): Manifest {
  const functions = options.functions.map(({ name }) => name);
  const watchers = sources(options).filter((each) => sameType(ApiServerSource, each));
  // A function's sweep and alarms are PingSources that have its name before their own.
  const prefixes = [...watchers.map(({ metadata }) => metadata.name), ...functions.map((name) => `${name}-`)];
  const accounts = [
    ...[...functions, ...(hasAdmission(options) ? [ADMISSION] : [])].map(identityOf),
    ...prefixes.map((prefix) => `${prefix.slice(0, KEPT_OF_NAME)}*`),
  ];
  const from = accounts.map((name) => ({ sub: `system:serviceaccount:${SYSTEM_NAMESPACE}:${name}` }));
  const to = [destination(Broker, settingIn(options, BROKER))];
  return manifest(EventPolicy, { name: "lull" }, { spec: { to, from } });
}
