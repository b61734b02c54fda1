import type { Controller } from "../api.ts";

const TAKEOVER_ANNOTATION = "lull.dev/takeover";

/** Says whether adopting a Helm release may change what runs. */
export function acceptsTakeover({ metadata }: Controller): boolean {
  return metadata.annotations?.[TAKEOVER_ANNOTATION] === "accept";
}

export function takeoverHeld(what: string, cure: string): { state: "TakeoverHeld"; message: string } {
  return {
    state: "TakeoverHeld",
    message: `${what}: ${cure}, or annotate the Controller with ${TAKEOVER_ANNOTATION}=accept`,
  };
}
