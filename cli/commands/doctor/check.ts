import { withFeatures } from "../../../shared/api/features.ts";
import { FUNCTION_LABEL, inSystem, SYSTEM_NAMESPACE } from "../../../shared/api/install.ts";
import { Settings } from "../../../shared/api/settings.ts";
import { KnativeService, Trigger } from "../../../shared/knative/kinds.ts";
import { Deployment, ValidatingWebhookConfiguration } from "../../../shared/kube/kinds.ts";
import { forFindingRoots } from "../../../shared/kube/reader.ts";
import { withLabelKeys } from "../../../shared/kube/selectors.ts";
import { ADMISSION, WEBHOOKS } from "../../../shared/server/admission/names.ts";
import { type InstallOptions, installOptions } from "../../manifests/options.ts";
import { FUNCTIONS } from "../../registry.ts";
import { type Connection, settingsSetBy } from "../cluster/connect.ts";

export interface Fault {
  fault: string;
  cure: string;
}

export interface Finding {
  /** What was looked at. */
  summary: string;
  faults: Fault[];
  /** These are shown, but do not fail the check. */
  warnings?: Fault[];
}

/** A cluster, and the install that it is meant to hold. */
export interface Installation extends Connection {
  install: InstallOptions;
}

export type Check = (installation: Installation) => Promise<Finding>;

export const APPLY_AGAIN = "apply lull's manifests again, with the same flags as before";

/** Works out the install's flags. If any part of a function or of admission exists, the rest is expected too. */
export async function admit(connection: Connection): Promise<Installation> {
  const read = forFindingRoots(connection.read);
  const query = { namespace: SYSTEM_NAMESPACE, labels: withLabelKeys(FUNCTION_LABEL) };
  const services = await read.list(KnativeService, query);
  const parts = [...services, ...(await read.list(Trigger, query))];
  const functions = FUNCTIONS.filter(({ name }) =>
    parts.some(({ metadata }) => metadata.labels?.[FUNCTION_LABEL] === name),
  );
  const server = await read.get(Deployment, inSystem(ADMISSION));
  const webhooks = await read.get(ValidatingWebhookConfiguration, { name: WEBHOOKS });
  const admission = Boolean(server ?? webhooks);
  const settings = Object.fromEntries([server, ...services].flatMap((each) => Object.entries(settingsSetBy(each))));
  const running = functions.map((fn) => withFeatures(fn, new Settings(settings)));
  return { ...connection, install: { ...installOptions({ functions: running, admission }), settings } };
}
