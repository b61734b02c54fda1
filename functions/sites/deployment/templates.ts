import { canonicalJson, type Deployment, getOwn, isRecord } from "../../../shared/index.ts";
import { parseEntries } from "../read.ts";
import type { PodTemplate } from "./api.ts";

/*
 * In a staged rollout a child can have another template than its root. So the child itself records it, in the same
 * write. That lets lull repair and scale a child that waits, and outlasts a crash or a restore.
 */

const ANNOTATIONS = { running: "lull.dev/template", lastReady: "lull.dev/last-ready-template" };

export interface Templates {
  /** The template that lull last applied. */
  running?: PodTemplate;
  /** The one before it. It is set from an upgrade until the child has rolled out. */
  lastReady?: PodTemplate;
}

export function templatesIn({ metadata }: Deployment): Templates {
  const read = (key: string): PodTemplate | undefined => {
    const template = Object.fromEntries(parseEntries(getOwn(metadata.annotations, key)));
    return isRecord(template.spec) ? (template as PodTemplate) : undefined;
  };
  return { running: read(ANNOTATIONS.running), lastReady: read(ANNOTATIONS.lastReady) };
}

/** One that the child `has` and must lose is emptied, since an apply cannot remove what another manager shares. */
export function annotationsFor(wanted: Templates, has: Templates = {}): Record<string, string> {
  const kept = (["running", "lastReady"] as const).filter((name) => wanted[name] ?? has[name]);
  return Object.fromEntries(kept.map((name) => [ANNOTATIONS[name], wanted[name] ? canonicalJson(wanted[name]) : ""]));
}
