import type { Express, Request } from "express";
import { isApi, isFixed } from "../api.ts";
import type { FunctionDef } from "../define.ts";
import type { Dispatcher } from "../events/dispatch.ts";
import { parseKey, rootKinds } from "../events/keys.ts";
import { type Key, type Kind, keyText } from "../kube/objects.ts";
import { createReader } from "../kube/reader.ts";
import { quote } from "../model/names.ts";
import { showReport } from "../pass/describe.ts";
import { dryRun } from "../pass/dry-run.ts";
import { PASS_MS } from "../pass/pass.ts";
import { type Runtime, rootNamed } from "../runtime.ts";
import { type Access, authenticate } from "./auth.ts";
import { BadRequest } from "./problem.ts";

/** Whether a person means this kind: by its name, its plural or a short name, in any case. */
export function isCalled(kind: Kind<unknown>, word: string): boolean {
  const shortNames = (isApi(kind) && kind.crd.shortNames) || [];
  return [kind.kind.toLowerCase(), kind.plural, ...shortNames].includes(word.toLowerCase());
}

/** The routes for people, which show object content and so need a token. */
export function mountManualRoutes(app: Express, runtime: Runtime, dispatcher: Dispatcher): void {
  const { fn, rest, settings, read } = runtime;

  app.post(["/reconcile/:kind/:namespace/:name", "/reconcile/:kind{/:name}"], async (request, response) => {
    const authorize = await authenticate(runtime, request);
    const key = keyIn(request, fn);
    const query = new URL(request.url, "http://localhost").searchParams;
    const isDryRun = wantsDryRun(query);
    await authorize(accessTo(fn, key));

    if (isDryRun) {
      const signal = AbortSignal.timeout(PASS_MS);
      const preview = await dryRun(fn, key, createReader(rest, settings, { signal }), signal, query);
      response.json(preview ?? { root: keyText(key), dryRun: true, outcome: "gone" });
    } else {
      response.json(showReport(key, await dispatcher.run({ key, causes: ["all"] }, [])));
    }
  });

  for (const route of fn.routes ?? []) {
    app.get<string, Record<string, string>>(route.path, async (request, response) => {
      const authorize = await authenticate(runtime, request);
      await authorize(route.needs);
      const text = await route.get(request.params, read);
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

/** No role can name a fixed root, so it takes the right to update every object of the function's first root kind. */
function accessTo(fn: FunctionDef, { kind: name, ...place }: Key): Access {
  const { kind } = rootNamed(fn, name);
  if (!isFixed(kind)) return { verb: "update", kind, ...place };
  return { verb: "update", kind: rootKinds(fn).find(isApi) ?? kind };
}
