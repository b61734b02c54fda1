import { util } from "lull";
import { MAX_CHART_MIB } from "../helm/archive.ts";
import type { Credentials } from "./credentials.ts";
import { type Answer, bodyOf, cannotFetch, type Download, open, resolved } from "./download.ts";

const MANIFEST = "application/vnd.oci.image.manifest.v1+json";
const CHART_LAYERS = ["application/vnd.cncf.helm.chart.content.v1.tar+gzip", "application/tar+gzip"];
const MAX_JSON_MIB = 1;

/** Gives the origin of an `oci://` URL. As with docker, a registry on this machine needs no TLS. */
export function registryOf({ host, hostname }: URL, { ca }: Credentials): string {
  const isPlain = ["localhost", "127.0.0.1", "[::1]"].includes(hostname) && !ca;
  return new URL(`${isPlain ? "http" : "https"}://${host === "docker.io" ? "registry-1.docker.io" : host}`).origin;
}

/** Fetches a chart's archive from an OCI registry. `chart` is its `oci://` URL, with no tag. */
export async function pullFromRegistry(chart: URL, version: string, download: Download): Promise<Buffer> {
  const registry = registryOf(chart, download.credentials);
  const login: { origin: string; header?: string } = { origin: registry };
  async function read(path: string, accept?: string): Promise<Answer> {
    const request = { url: new URL(`${registry}/v2${chart.pathname}/${path}`), accept, login, registry };
    const answer = await open(request, download);
    if (answer.response.statusCode !== 401 || answer.url.origin !== registry) return answer;
    answer.response.destroy();
    login.header = await authorizationFor(answer, `repository:${chart.pathname.slice(1)}:pull`, download);
    return open(request, download);
  }

  // A tag cannot hold a plus sign, so helm pushes it as an underscore.
  const answer = await read(`manifests/${encodeURIComponent(version.replaceAll("+", "_"))}`, MANIFEST);
  const { layers } = await jsonOf(answer);
  const layer = Array.isArray(layers) ? layers.find((each) => CHART_LAYERS.includes(each?.mediaType)) : undefined;
  const [digest, hash] = /^sha256:([\da-f]{64})$/.exec(String(layer?.digest)) ?? [];
  if (!digest) throw cannotFetch(answer.url, "it is no Helm chart");
  const blob = await read(`blobs/${digest}`);
  const archive = await bodyOf(blob, MAX_CHART_MIB);
  if (util.sha256(archive) !== hash) throw cannotFetch(blob.url, "its content does not match its digest");
  return archive;
}

/** Answers a registry's challenge, with the password or with a token from the service that the challenge names. */
async function authorizationFor(
  { url, response }: Answer,
  scope: string,
  download: Download,
): Promise<string | undefined> {
  const challenge = response.headers["www-authenticate"] ?? "";
  if (!/^bearer /i.test(challenge)) return url.origin === download.origin ? download.credentials.basic : undefined;

  const parameter = (name: string) => new RegExp(`\\b${name}="([^"]*)"`, "i").exec(challenge)?.[1];
  const realm = resolved(parameter("realm") ?? "", url);
  const service = parameter("service");
  if (service) realm.searchParams.set("service", service);
  realm.searchParams.set("scope", scope);
  const answer = await jsonOf(await open({ url: realm, registry: url.origin }, download));
  const token = answer.token || answer.access_token;
  if (typeof token !== "string") throw cannotFetch(realm, "it gave no token");
  return `Bearer ${token}`;
}

async function jsonOf(answer: Answer): Promise<Record<string, unknown>> {
  const value = util.jsonIn(String(await bodyOf(answer, MAX_JSON_MIB)));
  if (!util.isRecord(value)) throw cannotFetch(answer.url, "it is no JSON object");
  return value;
}
