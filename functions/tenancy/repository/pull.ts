import { util } from "lull";
import { ChartMissing } from "../failure.ts";
import { MAX_CHART_MIB } from "../helm/archive.ts";
import { readYaml } from "../helm/yaml.ts";
import { bodyOf, cannotFetch, checkAllowed, chunksOf, type Download, open, resolved } from "./download.ts";
import { excerptsOf } from "./excerpt.ts";
import { pullFromRegistry, registryOf } from "./registry.ts";

export interface ChartAddress {
  url: string;
  chartName: string;
  version: string;
}

const MAX_INDEX_MIB = 128;

/** Fetches a chart's archive. `helm pull` would follow any redirect, and would parse the whole index. */
export async function pull(address: ChartAddress, options: Omit<Download, "origin">): Promise<Buffer> {
  const { chartName, version } = address;
  const base = new URL(address.url.replace(/\/?$/, "/"));
  if (base.protocol === "oci:") {
    const origin = registryOf(base, options.credentials);
    return pullFromRegistry(new URL(chartName, base), version, { ...options, origin });
  }
  const download = { ...options, origin: base.origin };
  const url = await findInIndex(new URL("index.yaml", base), address, download);
  if (url.protocol !== "oci:") return bodyOf(await open({ url }, download), MAX_CHART_MIB);

  const [path = "", tag = version] = url.pathname.split(":");
  url.pathname = path;
  checkAllowed(url, download);
  return pullFromRegistry(url, tag, download);
}

async function findInIndex(url: URL, { chartName, version }: ChartAddress, download: Download): Promise<URL> {
  const chunks = chunksOf(await open({ url }, download), MAX_INDEX_MIB);
  let isIndex = true;
  for (const text of await excerptsOf(chunks, chartName, version)) {
    const [index] = await readYaml([text], download.signal);
    isIndex = index?.is === "parsed";
    const link = index?.is === "parsed" ? linkIn(index.value, chartName, version) : undefined;
    if (link) return resolved(link, url);
  }
  if (!isIndex) throw cannotFetch(url, "it is no index of a Helm repository");
  throw new ChartMissing(`chart ${chartName} of version ${version} is not found in ${url}`);
}

/** As in helm, the very same text wins. Otherwise a leading `v` and build metadata make no difference. */
function linkIn({ entries }: Record<string, unknown>, chartName: string, version: string): string | undefined {
  const listed = util.isRecord(entries) ? util.getOwn(entries, chartName) : undefined;
  const versions = Array.isArray(listed) ? listed.filter(util.isRecord) : [];
  const bare = (text: unknown): string => String(text).replace(/^v|\+.*/g, "");
  const { urls } =
    versions.find((each) => each.version === version) ??
    versions.find((each) => bare(each.version) === bare(version)) ??
    {};
  return Array.isArray(urls) && typeof urls[0] === "string" ? urls[0] : undefined;
}
