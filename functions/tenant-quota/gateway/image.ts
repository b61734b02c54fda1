import { defineSetting, type Risk } from "lull";
import type { Deployment } from "lull/kinds";
import { listOf, type Settings, validateText } from "lull/schema";

export interface Image {
  repository: string;
  tag: string;
}

const UPSTREAM = "registry.k8s.io/ingress-nginx/controller";
const KUBEGEMS = "kubegems/ingress-nginx-controller";
/** A gateway reads every Secret, so only these repositories may run as one. */
export const GATEWAY_IMAGES = defineSetting("LULL_GATEWAY_IMAGES", `${UPSTREAM},${KUBEGEMS}`, listOf(String));

const LAST_RELEASE = "v1.15.1";
const DEFAULT_TAGS = new Map([
  [UPSTREAM, `${LAST_RELEASE}@sha256:594ceea76b01c592858f803f9ff4d2cb40542cae2060410b2c95f75907d659e1`],
  [KUBEGEMS, "v1.3.0"],
]);
/** ingress-nginx's last security fixes are in these releases. Older lines never got them. */
const OLDEST_LINE = 13;
const FIXED_PATCHES: Record<number, number> = { [OLDEST_LINE]: 9, 14: 5, 15: 1 };

/** A tag may not have a slash, which would turn the repository into a registry's host and port. */
const TAG = /^\w[\w.-]{0,127}(@sha256:[0-9a-f]{64})?$/;

/** Fills in what a spec leaves out: from the image `inUse`, or else with the repository's default. */
export function resolveImage(given: Partial<Image> | undefined, inUse: string | undefined): Image {
  const kept = parseImage(inUse);
  const repository = given?.repository || kept?.repository || UPSTREAM;
  const keptTag = kept && shortName(kept.repository) === shortName(repository) ? kept.tag : undefined;
  return { repository, tag: given?.tag || keptTag || DEFAULT_TAGS.get(shortName(repository)) || LAST_RELEASE };
}

export function imageText({ repository, tag }: Image): string {
  return `${repository}:${tag}`;
}

export function imageIn(deployment: Deployment | undefined): string | undefined {
  return deployment?.spec?.template.spec?.containers[0]?.image;
}

export function validateRepository(repository: string, settings: Settings): string[] {
  const isListed = settings.get(GATEWAY_IMAGES).map(shortName).includes(shortName(repository));
  return validateText("spec.image.repository", repository, isListed, `in the setting ${GATEWAY_IMAGES.name}`);
}

export function validateTag(tag: string): string[] {
  return validateText("spec.image.tag", tag, TAG.test(tag), "an image tag");
}

/** Says whether a tag names a release of one of ingress-nginx's last lines, or a later one. */
export function isRecent(tag: string): boolean {
  const version = versionOf(tag);
  return version !== undefined && (version.major > 1 || (version.major === 1 && version.minor >= OLDEST_LINE));
}

/** Says what is wrong with an image whose tag names a release that lacks the last security fixes. */
export function vulnerabilityOf(image: string | undefined): Risk | undefined {
  const tag = parseImage(image)?.tag ?? "";
  const version = versionOf(tag);
  if (!version || (isRecent(tag) && (version.major > 1 || version.patch >= (FIXED_PATCHES[version.minor] ?? 0))))
    return undefined;
  return {
    fault: `${image} has known flaws that let the author of an Ingress read every Secret`,
    cure: `set spec.image to {repository: ${UPSTREAM}, tag: ${LAST_RELEASE}}, or move to spec.gatewayClassName`,
  };
}

function parseImage(image = ""): Image | undefined {
  const [, repository, tag] = /^([^@]+):([^:/@]+(?:@.+)?)$/.exec(image) ?? [];
  return repository && tag ? { repository, tag } : undefined;
}

function versionOf(tag: string): { major: number; minor: number; patch: number } | undefined {
  const [, major, minor, patch] = /^v?(\d+)\.(\d+)(?:\.(\d+))?/.exec(tag) ?? [];
  return major ? { major: Number(major), minor: Number(minor), patch: Number(patch ?? 0) } : undefined;
}

/** Drops Docker Hub's host, which is implied. */
function shortName(repository: string): string {
  return repository.replace(/^(index\.)?docker\.io\//, "");
}
