import { isCalled, isSingleton } from "../../../shared/api/crd.ts";
import type { FunctionDef } from "../../../shared/api/define.ts";
import type { Root } from "../../../shared/api/root.ts";
import { parseKey } from "../../../shared/knative/keys.ts";
import { crdNameOf, type Key, keyText } from "../../../shared/kube/objects.ts";
import { selectorText } from "../../../shared/kube/selectors.ts";
import { quote } from "../../../shared/util/text.ts";
import { FUNCTIONS } from "../../registry.ts";

/** One root, with the function that reconciles it. */
export interface Target {
  fn: FunctionDef;
  def: Root;
  key: Key;
}

export const ROOTS: Omit<Target, "key">[] = FUNCTIONS.flatMap((fn) => fn.roots.map((def) => ({ fn, def })));

/** Reads `KIND/NAME` as kubectl does, `KIND/NAMESPACE/NAME` as lull prints it, or a singleton such as `hosts`. */
export function parseTarget(text: string, namespace: string): Target {
  const [word = "", ...path] = text.split("/");
  const found = ROOTS.find(({ def: { kind } }) => isCalled(kind, word) || crdNameOf(kind) === word.toLowerCase());
  if (!found)
    throw new Error(
      `${quote(word)} is no kind that lull reconciles: choose from ${ROOTS.map(({ def }) => def.kind.kind).join(", ")}`,
    );
  const { kind } = found.def;
  if ((path.length === 0 && !isSingleton(kind)) || path.length > (kind.namespaced ? 2 : 1))
    throw new Error(`${quote(text)} is not KIND/NAME`);
  const place = { name: path.at(-1), namespace: kind.namespaced ? (path.at(-2) ?? namespace) : undefined };
  return { ...found, key: parseKey({ kind: kind.kind, ...place }, [kind]) };
}

export function noSuchRoot({ def: { kind }, key }: Omit<Target, "fn">): Error {
  const labels = selectorText(kind.selector ?? {});
  return new Error(`there is no ${keyText(key)}${labels && ` with the labels ${labels}`}`);
}
