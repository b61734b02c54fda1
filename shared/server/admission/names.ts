import { INSTALL, identityOf, SYSTEM_NAMESPACE } from "../../api/install.ts";
import { defineSetting, listOf, oneOf, parseDuration, type Setting } from "../../api/settings.ts";

/** The Deployment, the Service and the argument of `lull serve`. */
export const ADMISSION = "admission";
export const ADMISSION_HOST = `${ADMISSION}.${SYSTEM_NAMESPACE}.svc`;
export const TLS_SECRET = `${identityOf(ADMISSION)}-tls`;
/** Both webhook configurations. */
export const WEBHOOKS = INSTALL;

/** The functions whose rules are served. With none named, all are. */
export const SERVED_FUNCTIONS = defineSetting("LULL_FUNCTIONS", "", listOf(String));
export const TLS = defineSetting("LULL_TLS", "self", oneOf("self", "cert-manager"));
export const CERT_LIFETIME = defineSetting("LULL_CERT_LIFETIME", "8760h", (text) => {
  if (parseDuration(text) < 10_000) throw new Error("must be at least 10s");
  return parseDuration(text);
});

export const ADMISSION_SETTINGS: Setting<unknown>[] = [SERVED_FUNCTIONS, TLS, CERT_LIFETIME];
