import type { Express, Request } from "express";
import { isCalled, isSingleton } from "../api/crd.ts";
import { type FunctionDef, rootFor, rootKinds } from "../api/define.ts";
import { parseKey } from "../knative/keys.ts";
import { type Key, keyText } from "../kube/objects.ts";
import { contextOf } from "../reconcile/client.ts";
import { showReport } from "../reconcile/describe.ts";
import { dryRun } from "../reconcile/dry-run.ts";
import { getRoot } from "../reconcile/stage.ts";
import { BadRequest } from "../util/errors.ts";
import { quote } from "../util/text.ts";
import { type Access, authenticate } from "./auth.ts";
import type { Runtime } from "./runtime.ts";

/** The routes for people, which show object content and so need a token. */
export function mountManualRoutes(app: Express, runtime: Runtime): void {
  const { fn, dispatcher } = runtime;

  app.post(["/reconcile/:kind/:namespace/:name", "/reconcile/:kind{/:name}"], async (request, response) => {
    const authorize = await authenticate(runtime, request);
    const key = keyIn(request, fn);
    const query = new URL(request.url, "http://localhost").searchParams;
    const isDryRun = wantsDryRun(query);
    await authorize(accessTo(fn, key));
    // The answer shows the writes and the status of the root that acts for this one.
    const def = rootFor(fn, key);
    const root = def.delegate && (await getRoot(def, key, runtime.read));
    const delegate = root && def.delegate?.(root);
    if (delegate) await authorize(accessTo(fn, delegate));

    if (isDryRun) {
      const preview = await dryRun(runtime, key, query.get("from") ?? "");
      response.json(preview ?? { root: keyText(key), dryRun: true, outcome: "gone" });
    } else {
      response.json(showReport(key, await dispatcher.run({ key, causes: ["all"] }, [])));
    }
  });

  for (const route of fn.routes ?? []) {
    app.get<string, Record<string, string>>(route.path, async (request, response) => {
      const authorize = await authenticate(runtime, request);
      await authorize(route.needs);
      const text = await route.get(request.params, contextOf(runtime));
      if (text === undefined) throw new BadRequest(`there is nothing at ${quote(request.path)}`, 404);
      response.type("text/plain").send(text);
    });
  }
}

function keyIn({ params }: Request, fn: FunctionDef): Key {
  const kinds = rootKinds(fn);
  const kind = kinds.find((each) => isCalled(each, String(params.kind)))?.kind ?? params.kind;
  return parseKey({ ...params, kind }, kinds);
}

/** A misspelt dry run must not become a real one. */
function wantsDryRun(query: URLSearchParams): boolean {
  const values = query.getAll("dryRun");
  const bad = values.find((value) => !["true", "All", "false"].includes(value));
  if (bad !== undefined) throw new BadRequest(`dryRun must be true or false, not ${quote(bad)}`);
  if (values.some((value) => value !== "false")) return true;
  const unknown = [...query.keys()].find((name) => name !== "dryRun");
  if (unknown !== undefined) throw new BadRequest(`unknown parameter ${quote(unknown)}: did you mean dryRun=true?`);
  return false;
}

/** No role can name a singleton, so it takes the right to update every object of the function's first root kind. */
function accessTo(fn: FunctionDef, key: Key): Access {
  const { kind } = rootFor(fn, key);
  if (!isSingleton(kind)) return { verb: "update", kind, namespace: key.namespace, name: key.name };
  return { verb: "update", kind: rootKinds(fn).find((each) => !isSingleton(each)) ?? kind };
}
