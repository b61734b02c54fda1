import type { Context } from "lull";
import { fieldSelector, isTerminating, metadataOf, Namespace, nameOf, Secret, withoutFields } from "lull/kinds";
import { parseSelector } from "lull/schema";
import { TO, validate } from "./api.ts";

export interface Observed {
  source: Secret;
  /** Every other Secret of the source's name, whether or not it is a copy. */
  namesakes: Secret[];
  /** The namespaces that are selected, and can take a new Secret. */
  targets: string[];
}

export async function observe(source: Secret, { read, settings }: Context): Promise<Observed> {
  const { name, namespace, annotations } = source.metadata;
  // What may be written is read first, so that its version is no newer than the reason to write it.
  const namesakes = await read.list(Secret, { fields: fieldSelector("metadata.name", name) }, (secret) =>
    secret.metadata.namespace === namespace ? undefined : withoutFields(secret),
  );
  // A source is cleaned up even if it is invalid.
  if (validate(source, settings).length > 0) return { source, namesakes, targets: [] };
  const selected = await read.list(metadataOf(Namespace), { labels: parseSelector(annotations?.[TO] ?? "") }, (each) =>
    isTerminating(each) ? undefined : nameOf(each),
  );
  return { source, namesakes, targets: selected.filter((each) => each !== namespace) };
}
