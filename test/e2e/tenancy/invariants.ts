import { gunzipSync } from "node:zlib";
import { ConfigMap, Deployment, Job, type Kind, keyOf, keyText, type Obj, Secret } from "lull/kinds";
import { afterEach, beforeAll, expect } from "vitest";
import type { TestCluster } from "../../support/cluster.ts";

const mark = (object: Obj | undefined, name: string) => object?.metadata.annotations?.[`lull.dev/${name}`];

/**
 * Watches what must hold at every moment, whatever crashes or races. `violations()` gives what has been broken:
 * - an object's revision never goes back, and it never passes from one release to another unless `mayAdopt` says so;
 * - every object was in its record, as an object or a hook, before it was made;
 * - one revision of a Secret has one value, the one in its record.
 */
export async function watchInvariants(
  cluster: TestCluster,
  { signal, mayAdopt = (_: Obj) => false }: { signal?: AbortSignal; mayAdopt?: (object: Obj) => boolean } = {},
) {
  const broken: string[] = [];
  const records = new Map<
    string,
    { version: number; inventory: string[]; revision: number; secrets: Map<string, string> }[]
  >();
  const applied: Obj[] = [];
  const last = new Map<string, Obj>();

  function onChange(change: string, object: Obj) {
    if (change === "delete") return;
    if ((object as Secret).type === "lull.dev/release") return noteRecord(object as Secret);
    const before = last.get(object.metadata.uid as string);
    last.set(object.metadata.uid as string, object);
    if (!mark(object, "release")) return;
    const [was, is] = [before, object].map((each) => `${mark(each, "controller")} ${mark(each, "release")}`);
    const name = keyText(keyOf(object));
    if (was === is && Number(mark(object, "revision")) < Number(mark(before, "revision")))
      broken.push(`${name} went back a revision`);
    if (mark(before, "release") && was !== is && !mayAdopt(object)) broken.push(`${name} passed from ${was} to ${is}`);
    if (was !== is || mark(before, "revision") !== mark(object, "revision")) applied.push(object);
  }

  function noteRecord({ metadata, data = {} }: Secret) {
    const { inventory, revision } = JSON.parse(Buffer.from(data.progress, "base64").toString());
    const { objects, hooks } = JSON.parse(gunzipSync(Buffer.from(data.render, "base64")).toString());
    const id = `${metadata.namespace}/${metadata.name}`;
    const version = {
      version: Number(metadata.resourceVersion),
      revision,
      inventory: [...inventory, ...hooks].map(({ kind, name }) => `${kind.kind}/${name}`),
      secrets: new Map<string, string>(
        objects.filter(({ kind }) => kind.kind === "Secret").map(({ name, body }) => [name, JSON.stringify(body.data)]),
      ),
    };
    records.set(id, [...(records.get(id) ?? []), version]);
  }

  /** One etcd numbers all kinds, so versions tell what came first. */
  function unrecorded(object: Obj) {
    const { name, resourceVersion } = object.metadata;
    const earlier = (
      records.get(`${mark(object, "controller")?.split("/")[0]}/${mark(object, "release")}`) ?? []
    ).filter(
      ({ version, revision }) => version < Number(resourceVersion) && String(revision) === mark(object, "revision"),
    );
    if (!earlier.some(({ inventory }) => inventory.includes(`${object.kind}/${name}`)))
      return [`${keyText(keyOf(object))} was applied before it was recorded`];
    const stored = object.kind === "Secret" ? earlier.at(-1)?.secrets.get(name) : undefined;
    const same =
      !stored || Object.entries(JSON.parse(stored)).every(([key, value]) => (object as Secret).data?.[key] === value);
    return same ? [] : [`${keyText(keyOf(object))} got a value that is not its record's`];
  }

  for (const kind of [Secret, ConfigMap, Deployment, Job] as Kind[]) await cluster.watch(kind, onChange, { signal });
  // A record's watch may lag behind its object's, so poll this.
  return { violations: () => [...broken, ...applied.flatMap(unrecorded)] };
}

/** Calls that touch a tenant's objects or a record in the function's own name. */
export function unimpersonated(cluster: TestCluster) {
  const own = [
    "controllers",
    "events",
    "triggers",
    "pingsources",
    "leases",
    "brokers",
    "customresourcedefinitions",
    "tokenreviews",
    "subjectaccessreviews",
  ];
  return cluster.proxy.calls
    .filter(({ from, headers }) => from === "tenancy" && !String(headers["impersonate-user"]).endsWith(":lull-applier"))
    .filter(({ resource = "", method }) => !own.includes(resource) && !(resource === "namespaces" && method === "GET"))
    .filter(({ method, path }) => !(method === "GET" && path.endsWith("/serviceaccounts/lull-applier")))
    .map(({ method, path }) => `${method} ${path}`);
}

/** Checks all of this after each test of a file. */
export function useInvariants(cluster: TestCluster, options?: Parameters<typeof watchInvariants>[1]) {
  let watcher: Awaited<ReturnType<typeof watchInvariants>>;
  beforeAll(async () => {
    watcher = await watchInvariants(cluster, options);
  });
  afterEach(async () => {
    expect(unimpersonated(cluster)).toEqual([]);
    await cluster.until(
      "the invariants to hold",
      () => {
        expect(watcher.violations()).toEqual([]);
        return true;
      },
      10_000,
    );
  });
}
