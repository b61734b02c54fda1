import type { Result, Write } from "lull";
import { conditionOf, type Deployment, type Obj } from "lull/kinds";
import { mergePatch } from "../../../shared/util/json.ts";
import { sameJson } from "../../../shared/util/values.ts";
import type { EDeployment } from "../deployment/api.ts";
import { deploymentRoot } from "../deployment/index.ts";
import { anEDeployment, aUnit } from "./objects.ts";
import { appliedByLull, contextOver, now, runPass, stored } from "./world.ts";

export const image = (name: string) => ({ template: { spec: { containers: [{ name: "main", image: name }] } } });
const imageOf = ({ spec }: Deployment) => spec.template.spec.containers[0].image;

/** A model of a cluster with the EDeployment `web` at some sites, for real passes. An image called `bad…` never starts. */
export class Fleet {
  now = now;
  /** Each change of a child's image, as `site image`. */
  readonly upgrades: string[] = [];
  /** The most sites that were online, upgraded and not rolled out, just after an upgrade of one that had rolled out. */
  peak = 0;
  /** Gives the API server's reason to refuse a child. */
  refuses = (_child: Deployment): string | undefined => undefined;
  readonly #objects = new Map<string, Obj>();
  readonly #started = new Set<string>();
  #version = 7;

  constructor(
    readonly sites: string[],
    spec: object,
  ) {
    for (const site of sites) this.setOnline(site, true);
    this.#store(anEDeployment("web", { replicas: 1, placement: { nodeUnits: sites }, ...image("v1"), ...spec }));
  }

  get root() {
    return this.#objects.get("web") as EDeployment;
  }

  get ready() {
    return conditionOf(this.root, "Ready");
  }

  get images() {
    return this.sites.map((site) => imageOf(this.child(site)));
  }

  child(site: string) {
    return this.#objects.get(`web-${site}`) as Deployment;
  }

  change(spec: object) {
    this.edit(this.root, { spec });
  }

  edit(object: Obj, patch: object) {
    this.#store(mergePatch(object, patch) as Obj);
  }

  wait(seconds: number) {
    this.now = new Date(this.now.getTime() + seconds * 1000);
  }

  setOnline(site: string, isOnline: boolean) {
    this.#store({ ...aUnit(site), status: { readyNodes: isOnline ? ["node"] : [] } });
  }

  /** Does what the Deployment controller and the kubelet would do for one site. */
  run(site: string) {
    const child = this.child(site);
    if (!child) return;
    const { replicas } = child.spec;
    const works = this.#isOnline(site) && !imageOf(child).startsWith("bad");
    const status = { replicas, updatedReplicas: replicas, availableReplicas: works ? replicas : 0 };
    this.#store({ ...child, status: { ...status, observedGeneration: child.metadata.generation } });
    if (works) this.#started.delete(site);
  }

  /** Runs a pass, which dies after `limit` writes. */
  async pass(limit = Number.POSITIVE_INFINITY) {
    const ctx = { ...contextOver(() => [...this.#objects.values()]), now: () => this.now };
    await runPass(deploymentRoot, this.root, ctx, (write) => this.#write(write), limit);
  }

  async settle() {
    for (let turns = 0, before = 0; before !== this.#version; turns++) {
      if (turns > 100) throw new Error("it never settles");
      before = this.#version;
      await this.pass();
      for (const site of this.sites) this.run(site);
    }
    return this;
  }

  #isOnline(site: string) {
    return this.#objects.get(site).status.readyNodes.length > 0;
  }

  #write(write: Write): Result {
    const old = this.#objects.get(write.at.name);
    if (old && write.resourceVersion !== old.metadata.resourceVersion) return { write, outcome: "stale" };
    const message = write.op === "apply" && this.refuses(write.body);
    if (message) return { write, outcome: "refused", code: 403, message };
    if (write.op === "status") this.#store({ ...old, status: JSON.parse(JSON.stringify(write.body)) });
    else if (write.op === "patch") this.edit(old, write.body);
    else this.#apply(write.body, old as Deployment);
    return { write, outcome: "done", object: this.#objects.get(write.at.name) };
  }

  #apply(body: Deployment, old: Deployment | undefined) {
    this.#store({ ...appliedByLull(body), status: old?.status });
    if (!old || imageOf(old) === imageOf(body)) return;
    const site = body.metadata.name.slice("web-".length);
    this.upgrades.push(`${site} ${imageOf(body)}`);
    if (this.#started.has(site)) return;
    this.#started.add(site);
    this.peak = Math.max(this.peak, [...this.#started].filter((each) => this.#isOnline(each)).length);
  }

  #store(object: Obj) {
    const old = this.#objects.get(object.metadata.name);
    // A Deployment's annotations count towards its generation.
    const intentOf = (each?: Obj) => [each?.spec, each?.kind === "Deployment" && each.metadata.annotations];
    const generation = (old?.metadata.generation ?? 0) + Number(!sameJson(intentOf(old), intentOf(object)));
    const next = stored(object, { generation, resourceVersion: old?.metadata.resourceVersion });
    if (sameJson(old, next)) return;
    this.#objects.set(object.metadata.name, stored(next, { resourceVersion: `${++this.#version}` }));
  }
}
