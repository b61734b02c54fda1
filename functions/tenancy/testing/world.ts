import { gunzipSync } from "node:zlib";
import jsonPatch from "fast-json-patch";
import { type Cause, Forbidden, type Result, type Write } from "lull";
import {
  ConfigMap,
  CustomResourceDefinition,
  conditionOf,
  Deployment,
  type Kind,
  keyOf,
  matches,
  Namespace,
  type Obj,
  Secret,
  ServiceAccount,
  whyNotRolledOut,
} from "lull/kinds";
import { Settings } from "lull/schema";
import { onTestFinished, vi } from "vitest";
import { rootFor } from "../../../shared/api/define.ts";
import { contextOf } from "../../../shared/reconcile/client.ts";
import { Pass } from "../../../shared/reconcile/loop.ts";
import { mergePatch } from "../../../shared/util/json.ts";
import { sameJson } from "../../../shared/util/values.ts";
import { Controller } from "../api.ts";
import { ReleaseError } from "../failure.ts";
import { Renderer } from "../helm/renderer.ts";
import { tenancy } from "../index.ts";
import { nextRevision } from "../release/record.ts";
import { itemOf, renderOf } from "../release/render.ts";
import { aRoot } from "./builders.ts";

/** Resolves when a pass may make its next call, which is a read unless `write` is given. */
export type Gate = (write?: Write) => Promise<void> | void;

const MAX_CALLS = 20_000;
const idOf = (kind: { kind: string }, { namespace = "", name }) => `${kind.kind}/${namespace}/${name}`;
const decoded = (text: string) => Buffer.from(text, "base64");

/**
 * A model API server with one Controller, for running real passes. Only helm is replaced: each release renders one
 * Deployment, with the image in its values or else in the ConfigMap `image`. An image that starts with `bad` never gets
 * ready, and one that starts with `broken` does not render.
 */
export class World {
  now = new Date("2030-01-01T00:00:00Z");
  version = 1;
  /** Each new revision, as `namespace/release image`. */
  readonly revisions: string[] = [];
  /** The most tenancies that were unready at once, since the test last reset it. */
  peak = 0;
  mayListNamespaces = true;
  /** What the broker has yet to deliver, and when the alarm rings. */
  causes: Cause[] = [];
  alarm: Date | undefined;
  readonly #objects = new Map<string, Obj>();

  constructor(spec: object) {
    this.put(aRoot(spec));
    this.add(CustomResourceDefinition, { name: "controllers.multitenancy.dev" });
    this.add(ServiceAccount, { namespace: "home", name: "lull-applier" });
    this.add(Namespace, { name: "home" });
    this.setImage("v1");
    replaceHelm();
  }

  get root() {
    return this.find(Controller, "home", "root") as Controller;
  }

  get ready() {
    return conditionOf(this.root, "Ready");
  }

  /** The image of each Deployment, by `namespace/release`. */
  get images() {
    return Object.fromEntries(this.all(Deployment).map((each) => [nameOf(each), imageOf(each)]));
  }

  all<T>(kind: Kind<T>) {
    return [...this.#objects.values()].filter((each) => each.kind === kind.kind) as (T & Obj)[];
  }

  find(kind: Kind<unknown>, namespace: string | undefined, name: string) {
    return this.#objects.get(idOf(kind, { namespace, name }));
  }

  add({ apiVersion, kind }: Kind<unknown>, metadata: object, more = {}) {
    this.put({ apiVersion, kind, metadata, ...more } as Obj);
  }

  remove(object: Obj) {
    this.#objects.delete(idOf(object, object.metadata));
    this.version++;
    this.causes.push(keyOf(object));
  }

  setSpec(spec: object) {
    this.put({ ...this.root, spec } as Obj);
  }

  setImage(image: string) {
    this.add(ConfigMap, { namespace: "home", name: "image" }, { data: { image } });
  }

  wait(seconds: number) {
    this.now = new Date(this.now.getTime() + seconds * 1000);
  }

  /** Lets a Deployment's controller see it. */
  boot(deployment: Deployment) {
    const availableReplicas = imageOf(deployment).startsWith("bad") ? 0 : 1;
    const observedGeneration = deployment.metadata.generation;
    this.put({ ...deployment, status: { observedGeneration, replicas: 1, updatedReplicas: 1, availableReplicas } });
  }

  /** Delivers events until none is left. It runs no sweep, so a missing event shows. */
  async deliver() {
    for (let passes = 0; ; passes++) {
      if (passes > 200) throw new Error("it never settles");
      if (this.alarm && this.alarm <= this.now) {
        this.causes.push("all");
        this.alarm = undefined;
      }
      if (this.causes.length === 0) return;
      await this.pass(this.causes.splice(0));
    }
  }

  /** As `deliver`, while Deployments start. */
  async settle() {
    do {
      await this.deliver();
      for (const deployment of this.all(Deployment)) this.boot(deployment);
    } while (this.causes.length > 0);
  }

  async pass(causes: Cause[], gate: Gate = () => {}) {
    const key = keyOf(aRoot());
    const ctx = this.context(causes, gate);
    const { outcome } = await new Pass(
      rootFor(tenancy, key),
      { key, causes },
      {
        ctx,
        send: async (write) => {
          await gate(write);
          return this.#send(JSON.parse(JSON.stringify(write)), write);
        },
        manager: "lull-tenancy",
        streaks: new Map(),
        record: async () => {},
        setAlarm: async (at) => {
          if (at && !(this.alarm && this.alarm < at)) this.alarm = at;
          return false;
        },
        widenFilter: async () => 0,
        sleep: async () => {},
      },
    ).run();
    if (outcome === "continued") this.causes.push("resume");
  }

  context(causes: Cause[] = [], gate: Gate = () => {}) {
    let calls = 0;
    const call = async () => {
      if (++calls > MAX_CALLS) throw new Error("the pass never comes to rest");
      await gate();
    };
    const read = {
      as: () => read,
      get: async (kind: Kind, { namespace, name }) => {
        await call();
        return this.find(kind, kind.namespaced ? namespace : undefined, name);
      },
      list: async (kind: Kind, { labels = {} } = {}, pick = (each: Obj) => each) => {
        await call();
        if (kind.kind === Namespace.kind && !this.mayListNamespaces) throw new Forbidden(403, "may not list");
        const found = this.all(kind).filter(({ metadata }) => matches(labels, metadata.labels));
        return found.map(pick).filter((each) => each !== undefined);
      },
    };
    return {
      ...contextOf({ read, settings: new Settings({}) }),
      causes,
      deadline: { startBy: Number.POSITIVE_INFINITY, endBy: Number.POSITIVE_INFINITY },
      results: [],
      now: () => this.now,
      dryRun: async (write: Write) => ({ write, outcome: "done" }),
    };
  }

  /** Stores an object, unless that changes nothing. */
  put(object: Obj) {
    const id = idOf(object, object.metadata);
    const old = this.#objects.get(id);
    const specOf = (each?: Obj) => [(each as { spec?: object })?.spec, each?.metadata.deletionTimestamp];
    const generation = (old?.metadata.generation ?? 0) + Number(!old || !sameJson(specOf(old), specOf(object)));
    const { uid = object.metadata.uid ?? `uid-${this.version}`, resourceVersion } = old?.metadata ?? {};
    const next = { ...object, metadata: { ...object.metadata, uid, generation, resourceVersion } };
    if (sameJson(old, next)) return;
    next.metadata.resourceVersion = String(++this.version);
    this.#objects.set(id, JSON.parse(JSON.stringify(next)));
    if (object.kind !== Secret.kind) this.causes.push(keyOf(object));
    else if ((old as Secret)?.data?.render !== (object as Secret).data?.render) {
      const wanted = renderedIn(object);
      this.revisions.push(`${nameOf(wanted)} ${imageOf(wanted)}`);
    }
    this.peak = Math.max(this.peak, this.#countUnready());
  }

  /** Counts the tenancies in which some record's Deployment does not run. */
  #countUnready() {
    const unready = this.all(Secret)
      .map(renderedIn)
      .filter((wanted) => {
        const live = this.find(Deployment, wanted.metadata.namespace, wanted.metadata.name);
        return !live || imageOf(live) !== imageOf(wanted) || whyNotRolledOut(live);
      });
    return new Set(unready.map(({ metadata }) => metadata.namespace)).size;
  }

  #send(sent: Write, write: Write): Result {
    const old = this.#objects.get(idOf(sent.kind, sent.at));
    const isCreate = sent.op === "create" || (sent.op === "apply" && !sent.uid);
    if (isCreate ? old : !old || sent.resourceVersion !== old.metadata.resourceVersion)
      return { write, outcome: "stale" };
    if (sent.op === "delete") this.remove(old);
    else if (sent.op === "status") this.put({ ...old, status: sent.body });
    else if (sent.op === "patch") this.put(patched(old, sent.body));
    else {
      const fieldsV1 = {
        "f:spec": { "f:replicas": {} },
        ...(sent.body.metadata.annotations?.["lull.dev/created-by"] && { "f:lull.dev/created-by": {} }),
      };
      const managedFields = [{ manager: "lull-tenancy", operation: "Apply", fieldsV1 }];
      this.put({ ...sent.body, metadata: { ...sent.body.metadata, managedFields }, status: old?.status });
    }
    return { write, outcome: "done", object: this.#objects.get(idOf(sent.kind, sent.at)) };
  }
}

function patched(old: Obj, body: object) {
  if (Array.isArray(body)) return jsonPatch.applyPatch(old, body, true, false).newDocument;
  return mergePatch(old, body) as Obj;
}

const renders = new Map<string, Obj>();

function renderedIn(record: Obj): Obj {
  const { render } = (record as Secret).data;
  if (!renders.has(render)) renders.set(render, JSON.parse(gunzipSync(decoded(render)).toString()).objects[0].body);
  return renders.get(render);
}

const nameOf = ({ metadata }: Obj) => `${metadata.namespace}/${metadata.name}`;
const imageOf = (deployment: Obj): string => (deployment as Deployment).spec.template.spec.containers[0].image;

function replaceHelm() {
  const imageFor = async ({ ctx }, { spec }) =>
    spec.values?.image ?? (await ctx.read.get(ConfigMap, { namespace: "home", name: "image" })).data.image;
  const spies = [
    vi.spyOn(Renderer.prototype, "compare").mockImplementation(async function (release, stored) {
      const image = await imageFor(this, release);
      return { isOutdated: image !== stored?.record.digest, target: stored && image };
    }),
    vi.spyOn(Renderer.prototype, "revise").mockImplementation(async function ({ release, record }) {
      const image = await imageFor(this, release);
      if (image === record?.digest) return { is: "unchanged" };
      if (image.startsWith("broken")) throw new ReleaseError("RenderFailed", "the template is broken");
      const { apiVersion, kind } = Deployment;
      const spec = { replicas: 1, template: { spec: { containers: [{ image }] } } };
      const item = itemOf(
        Deployment,
        { apiVersion, kind, metadata: { name: release.releaseName }, spec },
        release.namespace,
      );
      const render = { ...renderOf([item]), namespace: release.namespace, chartVersion: `1.0.0-${image}` };
      return { is: "rendered", next: nextRevision(this.root, record, { digest: image, render }) };
    }),
  ];
  onTestFinished(() => {
    for (const spy of spies) spy.mockRestore();
  });
}
