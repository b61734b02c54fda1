import type { Obj } from "../../shared/kube/objects.ts";
import type { TestCluster } from "../cluster.ts";
import type { ApiAnswer, ApiCall } from "../proxy.ts";
import { isBookkeeping } from "./fault.ts";
import type { Frozen } from "./replicas.ts";

export type Forward = () => Promise<ApiAnswer | undefined>;

/** Judges the writes of a process that the cluster has moved on from. */
export class LateWrites {
  /** No precondition can stop these. */
  readonly creates: Obj[] = [];

  constructor(
    readonly cluster: TestCluster,
    /** Gets each write that should not have landed. */
    readonly broken: string[],
  ) {}

  /** The object that a write would change, as it is stored now. */
  async targetOf({ isWrite, name, path, subresource }: ApiCall): Promise<Obj | undefined> {
    if (!isWrite || !name) return undefined;
    const own = subresource ? path.slice(0, path.lastIndexOf("/")) : path;
    return this.cluster.dev.plane.admin.call<Obj>({ method: "GET", path: own }).catch((error) => {
      if (error.code !== 404) throw error;
      return undefined;
    });
  }

  /** Sends a write that was planned no later than `before`. If its object has changed since, it must be refused. */
  async send(call: ApiCall, before: Obj | undefined, forward: Forward): Promise<ApiAnswer | undefined> {
    const now = await this.targetOf(call);
    const answer = await forward();
    const field = call.method === "DELETE" ? "uid" : "resourceVersion";
    if (!call.isWrite || !answer || answer.status >= 300) return answer;
    if (now?.metadata[field] !== before?.metadata[field])
      this.broken.push(`a stale write landed: ${call.method} ${call.path}`);
    else if (answer.status === 201) this.creates.push(JSON.parse(answer.body.toString()));
    return answer;
  }

  /** Sends a call of a process that has nothing left to do. It may at most create an owned object, and then mend that. */
  async sendAtRest(call: ApiCall, frozen: Frozen, forward: Forward): Promise<ApiAnswer | undefined> {
    if (!call.isWrite || isBookkeeping(call)) return forward();
    const before = await this.targetOf(call);
    const answer = await forward();
    if (!answer || answer.status >= 300) return answer;
    const stored: Obj = JSON.parse(answer.body.toString());
    if (answer.status === 201 && stored.metadata.ownerReferences) {
      this.creates.push(stored);
      frozen.mustRest = false;
    } else if (call.method === "DELETE" || stored.metadata.resourceVersion !== before?.metadata.resourceVersion)
      this.broken.push(`an outdated pass wrote: ${call.method} ${call.path}`);
    return answer;
  }
}
