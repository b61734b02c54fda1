import { type Context, util, type Watch } from "lull";
import {
  conditionOf,
  getEach,
  includesKind,
  type Kind,
  keyOf,
  LimitRange,
  metadataOf,
  NetworkPolicy,
  type Obj,
  ResourceQuota,
} from "lull/kinds";
import { TenantResourceQuota } from "./budget/api.ts";
import { Environment, namespacesOf } from "./environment/api.ts";
import { markerOf } from "./environment/claim.ts";
import { getNamespace } from "./reads.ts";
import { TENANT_NOT_FOUND } from "./status.ts";
import { Tenant } from "./tenant/api.ts";

/*
 * The watches that several roots share. Some pick roots by their stored status. That misses no root whose pass is under
 * way, since the status that the pass then writes is an event of its own.
 */

/** The kinds that lull makes in an Environment's namespace. Their watches name all three, to share a batch's reads. */
export const NAMESPACE_KINDS = [ResourceQuota, LimitRange, NetworkPolicy];

/** Maps an Environment to the root that has its tenant's name. */
export const environmentWatch: Watch = {
  kind: Environment,
  toRoots: async ({ names }, ctx) =>
    (await ctx.once("tenants", () => tenantsAround(names, ctx))).map((name) => ({ name })),
};

/** Maps an object of one of NAMESPACE_KINDS to the root that has its tenant's name. Environments ask for the events. */
export function namespaceWatch(kind: Kind<unknown>): Watch {
  return {
    kind: NAMESPACE_KINDS,
    when: () => false,
    async toRoots({ namespace = "", keys }, ctx) {
      const environments = includesKind(keys, kind) ? await environmentsAround([namespace], ctx) : [];
      return tenantsOf(environments).map((name) => ({ name }));
    },
  };
}

/** Maps a Tenant to those of its roots that wait for it or, once it is gone, to all of them. */
export function tenantWatch(rootsOf: (tenant: string, ctx: Context) => Promise<Obj | Obj[] | undefined>): Watch {
  const waits = (root: Obj): boolean => (conditionOf(root, "Ready")?.reason ?? TENANT_NOT_FOUND) === TENANT_NOT_FOUND;
  return {
    kind: Tenant,
    async toRoots({ names }, ctx) {
      const lists = await util.mapLimit(names, 4, async (name) => {
        const [tenant, roots = []] = await Promise.all([getOnce(ctx, metadataOf(Tenant), name), rootsOf(name, ctx)]);
        return [roots].flat().filter((root) => !tenant || waits(root));
      });
      return lists.flat().map(keyOf);
    },
  };
}

/** Reads a cluster-scoped object once for all the watches of a batch. */
export function getOnce<T>({ read, once }: Context, kind: Kind<T>, name: string): Promise<T | undefined> {
  return once(`${kind.kind}/${name}`, () => read.get(kind, { name }));
}

/** Finds the Environments in these namespaces' claims. If one is unclaimed, it adds all that name any of them. */
export function environmentsAround(namespaces: string[], { read, once }: Context): Promise<Environment[]> {
  return once("environments", async () => {
    const markers = await getEach(namespaces, async (name) => {
      const namespace = await getNamespace(read, name);
      return namespace && markerOf(namespace, read);
    });
    const claimed = new Set(markers.flatMap(namespacesOf));
    if (markers.length === namespaces.length && namespaces.every((name) => claimed.has(name))) return markers;
    const names = new Set(namespaces);
    const naming = await read.list(Environment, { pageSize: 1000 }, (each) =>
      namespacesOf(each).some((name) => names.has(name)) ? each : undefined,
    );
    return [...markers, ...naming];
  });
}

/** Finds the Environments' tenants, and those that still list one, since it may be gone or belong to another by now. */
async function tenantsAround(environments: string[], { read }: Context): Promise<string[]> {
  const names = new Set(environments);
  const [present, listing] = await Promise.all([
    getEach(environments, (name) => read.get(Environment, { name })),
    read.list(Tenant, {}, ({ metadata, status }) =>
      status?.environments?.some((name) => names.has(name)) ? metadata.name : undefined,
    ),
  ]);
  if (present.length === names.size) return [...tenantsOf(present), ...listing];
  const granting = await read.list(TenantResourceQuota, {}, ({ metadata, status }) =>
    status?.grants?.some(({ environment }) => names.has(environment)) ? metadata.name : undefined,
  );
  return [...tenantsOf(present), ...listing, ...granting];
}

function tenantsOf(environments: Environment[]): string[] {
  return environments.flatMap(({ spec }) => spec?.tenant || []);
}
