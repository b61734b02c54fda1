import { type Route, util } from "lull";
import { byName, ConfigMap, isOwnedBy, metadataOf, Node, nameOf } from "lull/kinds";
import { bare } from "../read.ts";
import { NodeUnit, nodesOf } from "../unit/api.ts";
import { configMapNameOf, HOSTS_NAMESPACE } from "./api.ts";
import { type Host, parse, render } from "./file.ts";

/** Merges hosts files. For each name, the first file that has it wins. */
export function merge(files: string[]): string {
  const winners = new Map<string, Host[]>();
  for (const file of files)
    for (const [name, hosts] of util.groupBy(parse(file), (host) => host.name))
      if (!winners.has(name)) winners.set(name, hosts);
  return render([...winners.values()].flat());
}

/** Serves a Node's hosts file, which merges the files of its units. The smallest unit comes first. */
export const hostsRoute: Route = {
  path: "/hosts/:node",
  needs: { verb: "list", kind: NodeUnit },
  async get({ node = "" }, { read, settings }) {
    if (!(await read.get(metadataOf(Node), { name: node }))) return undefined;
    const units = await read.list(NodeUnit, {}, (unit) => {
      const nodes = nodesOf(unit);
      return nodes.includes(node) ? { ...bare(unit), size: nodes.length } : undefined;
    });
    units.sort((a, b) => a.size - b.size || byName(a, b));
    const namespace = settings.get(HOSTS_NAMESPACE);
    const files = await util.mapLimit(units, 4, async (unit) => {
      const map = await read.get(ConfigMap, { namespace, name: configMapNameOf(nameOf(unit)) });
      return (map && isOwnedBy(map, unit) && map.data?.hosts) || "";
    });
    return merge(files);
  },
};
