import { ReleaseError } from "../failure.ts";
import { manifestsIn } from "./manifests.ts";
import { HelmError, OverLimit } from "./run.ts";
import { blamesApiServer, load, type Templating, template } from "./template.ts";

const BAD_DOCUMENT = /^unable to (build kubernetes objects|continue with install: .*name may not be empty)/;
const NOT_SERVED = /no matches for kind "([^"]*)" in version "([^"]*)"/;

/** The cluster lacks a kind, which a CRD that is still to be created may bring. */
export class KindNotServed extends ReleaseError {
  constructor(source: string, kind: string) {
    super("RenderFailed", `${source}: the cluster does not serve ${kind}`);
  }
}

/** Finds the release's state for a failure of helm. It leaves an error as it is if a retry could mend it. */
export async function asReleaseError(error: unknown, templating: Templating, signal: AbortSignal): Promise<unknown> {
  const { chart, as } = templating;
  if (!(error instanceof HelmError) || blamesApiServer(error.message)) return error;
  if (error.message.includes(`User "${as}" cannot`)) return new ReleaseError("Forbidden", error.message);
  if (BAD_DOCUMENT.test(error.message)) return withTemplate(error, templating, signal);
  // Helm's message does not tell a broken chart from a broken template. A load does.
  const unloadable = error instanceof OverLimit ? undefined : await load(chart, signal).catch((each: unknown) => each);
  const isBroken = unloadable instanceof HelmError && !(unloadable instanceof OverLimit);
  return isBroken
    ? new ReleaseError("SourceError", unloadable.message)
    : new ReleaseError("RenderFailed", error.message);
}

/** Helm names no template when it cannot make an object of a document. A render without the cluster shows which it is. */
async function withTemplate(
  { message }: HelmError,
  templating: Templating,
  signal: AbortSignal,
): Promise<ReleaseError> {
  const [, kind, apiVersion] = NOT_SERVED.exec(message) ?? [];
  const found = await template({ ...templating, isOffline: true }, signal)
    .then(({ documents }) => manifestsIn(documents, signal))
    .catch((error: unknown) => (error instanceof ReleaseError ? error : []));
  if (!kind) return found instanceof ReleaseError ? found : new ReleaseError("RenderFailed", message);
  const { source } = (Array.isArray(found) && found.find(({ body }) => body.kind === kind)) || { source: "a template" };
  return new KindNotServed(source, `${apiVersion} ${kind}`);
}

export function asSourceError(error: unknown): never {
  throw error instanceof HelmError ? new ReleaseError("SourceError", error.message) : error;
}
