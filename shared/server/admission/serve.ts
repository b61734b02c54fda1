import { createServer } from "node:https";
import type { FunctionDef } from "../../api/define.ts";
import { withFeatures } from "../../api/features.ts";
import { RUNTIME_SETTINGS, Settings } from "../../api/settings.ts";
import { quote } from "../../util/text.ts";
import { createApp } from "../app.ts";
import { listen } from "../listen.ts";
import { createClient } from "../runtime.ts";
import { caBundleTargets } from "./ca-bundles.ts";
import { CertRotator } from "./cert-rotator.ts";
import { ADMISSION, ADMISSION_SETTINGS, SERVED_FUNCTIONS } from "./names.ts";
import { mountAdmissionRoutes } from "./routes.ts";
import { Waker } from "./wake.ts";

/** Serves the installed functions' rules and conversions over TLS, until a signal stops it. */
export async function serveAdmission(known: FunctionDef[]): Promise<void> {
  const names = new Settings(process.env).get(SERVED_FUNCTIONS);
  const unknown = names.find((name) => !known.some((fn) => fn.name === name));
  if (unknown) throw new Error(`${SERVED_FUNCTIONS.name}: there is no function ${quote(unknown)}`);
  const functions = known
    .filter(({ name }) => names.length === 0 || names.includes(name))
    .map((fn) => withFeatures(fn, new Settings(process.env)));
  const settings = [...RUNTIME_SETTINGS, ...ADMISSION_SETTINGS, ...functions.flatMap((fn) => fn.settings ?? [])];
  const client = createClient({ name: ADMISSION }, new Settings(process.env, settings));
  if (client.rest.config.target.context) client.rest.config.announce();

  const waker = new Waker(client);
  const app = createApp(client, (app) =>
    mountAdmissionRoutes(app, client, functions, { onAllowed: (hook, request) => waker.allowed(hook, request) }),
  );
  const pairs = new CertRotator(client, caBundleTargets(functions)).pairs();
  // A container's first process ignores a signal that it has no handler for, and the certificate may be long in coming.
  const exit = (): never => process.exit(0);
  process.on("SIGTERM", exit).on("SIGINT", exit);
  const server = createServer((await pairs.next()).value, app);
  await listen(client, server, () => waker.drain());
  process.off("SIGTERM", exit).off("SIGINT", exit);
  for await (const pair of pairs) {
    server.setSecureContext(pair);
    client.log.info("serving a renewed certificate");
  }
}
