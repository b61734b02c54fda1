import { remove } from "../../../shared/api/writes.ts";
import { ApiError } from "../../../shared/kube/errors.ts";
import { keyFor, keyText } from "../../../shared/kube/objects.ts";
import { sendWrite } from "../../../shared/reconcile/send-write.ts";
import { quote } from "../../../shared/util/text.ts";
import type { Planner } from "./planner.ts";
import { kindCalled } from "./resources.ts";
import { viewOf } from "./view.ts";

/** Deletes `KIND/NAME` or `KIND/NAMESPACE/NAME` in a plan. It warns if the API server would refuse that now. */
export async function planDelete(text: string, { connection, collector, store, warnings }: Planner): Promise<void> {
  const [word = "", ...path] = text.split("/");
  const kind = kindCalled(word, await collector.served());
  if (!kind) throw new Error(`--delete: the cluster has no kind ${quote(word)}`);
  const name = path.at(-1);
  if (!name || path.length > (kind.namespaced ? 2 : 1)) throw new Error(`--delete: ${quote(text)} is not KIND/NAME`);
  const key = keyFor(kind, { namespace: path.at(-2) ?? connection.namespace, name });
  const seen = await viewOf(connection.read, store.overlay).get(kind, key);
  if (!seen) throw new Error(`there is no ${keyText(key)}`);

  const reason = "--delete names it";
  const tried = await sendWrite(connection.rest, remove(kind, seen, reason), { dryRun: true }).catch((error) => {
    if (!(error instanceof ApiError)) throw error;
    return error;
  });
  if ("message" in tried) warnings.push(`deleting ${keyText(key)} would be refused now: ${tried.message}`);
  store.delete(kind, seen, { reason });
}
