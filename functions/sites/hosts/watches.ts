import type { Context, Watch } from "lull";
import { metadataOf, nameOf, Pod, Service } from "lull/kinds";
import { NodeUnit } from "../unit/api.ts";
import { Hosts } from "./api.ts";
import { listCandidates, withinLimits } from "./published.ts";

const toRoots = () => [{ name: Hosts.kind }];

export const watches: Watch[] = [
  { kind: NodeUnit, toRoots },
  { kind: Service, when: (_, ctx) => hasUnits(ctx), toRoots },
  { kind: Pod, when: async (_, ctx) => (await hasUnits(ctx)) && publishingNamespaces(ctx), toRoots },
];

function hasUnits({ read, once }: Context): Promise<boolean> {
  return once("has units", async () => (await read.list(metadataOf(NodeUnit), {}, nameOf)).length > 0);
}

async function publishingNamespaces({ read }: Context): Promise<string[]> {
  const { candidates } = await listCandidates(read);
  return withinLimits(candidates).published.flatMap(({ metadata }) => metadata.namespace ?? []);
}
