import type { Kind, NamespacedName } from "../kube/objects.ts";
import type { Reader } from "../kube/reader.ts";
import type { Risk } from "./root.ts";

/** An operator that a function replaces. `lull doctor` uses this to tell whether it still runs, and what it has left. */
export interface Upstream {
  name: string;
  /** Matches the names of its Deployments and DaemonSets, and its field managers. */
  programs: RegExp;
  /** The kinds that it reconciles beyond the function's roots. */
  kinds?: Kind<unknown>[];
  /** Tells the user how to stop it, where doctor knows no command. */
  stop: string;
  /** For an operator that must keep running, gives the commands that take its account's rights away. */
  restrain?(account: Required<NamespacedName>, read: Reader): Promise<string[]>;
  /** Matches the names of its webhook configurations. With `areNeeded`, their server must outlive the takeover. */
  webhooks?: { names: RegExp; areNeeded?: boolean };
  /** Lists what else it has left once it has stopped. Each cure is a command, which must stop nothing that runs. */
  leftovers?(read: Reader): Promise<Risk[]>;
}
