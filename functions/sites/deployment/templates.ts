import { util } from "lull";
import type { Deployment } from "lull/kinds";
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
    const template = Object.fromEntries(parseEntries(util.getOwn(metadata.annotations, key)));
    return util.isRecord(template.spec) ? (template as PodTemplate) : undefined;
  };
  return { running: read(ANNOTATIONS.running), lastReady: read(ANNOTATIONS.lastReady) };
}

/**
 * Gives both annotations, or neither if the child is to have no template and `has` none. One that it must not have is
 * empty, since an apply cannot remove what another manager shares.
 */
export function annotationsFor(wanted: Templates, has: Templates = {}): Record<string, string> {
  if (!wanted.running && !has.running && !has.lastReady) return {};
  const textOf = (template: PodTemplate | undefined): string => (template ? util.canonicalJson(template) : "");
  return { [ANNOTATIONS.running]: textOf(wanted.running), [ANNOTATIONS.lastReady]: textOf(wanted.lastReady) };
}
