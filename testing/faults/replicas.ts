import type { Activator } from "../../cli/dev/knative/activator.ts";
import type { TestCluster } from "../cluster.ts";

/** A process that has been cut off. Its API calls wait for `thawed`. */
export interface Frozen {
  replica: number;
  thawed: Promise<unknown>;
  isThawed: boolean;
  /** Another has done all that there is to do, so once thawed it must change nothing. */
  mustRest?: boolean;
  /** Lets it go on, and resolves once it has answered all that it had been asked. */
  thaw(): Promise<unknown>;
}

/** Sends a function's requests to one process, and can turn to another as Knative does when a pod stops answering. */
export class Replicas {
  readonly frozen = new Map<number, Frozen>();
  readonly #activator: Activator;
  readonly #open = new Map<Promise<unknown>, (error: Error) => void>();

  constructor(cluster: TestCluster, name: string) {
    const activator = cluster.dev.serving.get(name);
    const { request } = Object.getPrototypeOf(activator);
    this.#activator = activator;
    activator.request = (...args) =>
      new Promise((resolve, reject) => {
        const answered = request.apply(activator, args).then(resolve, reject);
        this.#open.set(answered, reject);
        answered.then(() => this.#open.delete(answered));
      });
  }

  get current(): number {
    return this.#activator.firstReplica;
  }

  /** The broker's open requests time out at once, and its retries reach the next process. */
  freeze(): Frozen {
    const replica = this.current;
    const open = [...this.#open];
    this.#open.clear();
    let release = () => {};
    const thawed = new Promise<void>((resolve) => {
      release = resolve;
    });
    const thaw = async (): Promise<void> => {
      frozen.isThawed = true;
      release();
      await Promise.all(open.map(([answered]) => answered));
      this.frozen.delete(replica);
    };
    const frozen: Frozen = { replica, thawed, isThawed: false, thaw };
    this.frozen.set(replica, frozen);
    this.#activator.firstReplica = 0;
    while (this.frozen.has(this.current)) this.#activator.firstReplica++;
    for (const [, timeOut] of open) timeOut(new Error("timed out"));
    return frozen;
  }
}
