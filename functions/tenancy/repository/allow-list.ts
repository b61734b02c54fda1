import { defineSetting } from "lull";
import { listOf, type Settings, textThat } from "lull/schema";

/** This allows no credentials, query, escape or dot segment, so lull and a server read a URL in the same way. */
const PLAIN_URL = /^(https?|oci):\/\/[\w.:[\]-]+(\/(?!\.\.?(\/|$))[\w.~+-]+)*\/?$/;
const HOST = /^((\*\.)?[\w-]+(\.[\w-]+)*|\[[\da-f:]+\])(:\d{1,5})?$/i;
/** A server may decode these, or drop what follows a semicolon, and so leave the allowed path. */
const HIDDEN_SEGMENT = /%2f|%5c|%25|%2e|;/i;

function isRepositoryUrl(text: string): boolean {
  return PLAIN_URL.test(text) && URL.canParse(text);
}

export const REPOSITORIES = defineSetting(
  "LULL_CHART_REPOSITORIES",
  "",
  listOf(textThat(isRepositoryUrl, "a plain http, https or oci URL")),
);

export const DOWNLOAD_HOSTS = defineSetting(
  "LULL_CHART_DOWNLOAD_HOSTS",
  "",
  listOf(textThat((text) => HOST.test(text), "a host such as example.com, *.example.com or example.com:8443")),
);

/** Says whether a URL lies under one of `allowed`, by scheme, host and whole path segments. */
export function isAllowed(url: string, allowed: string[]): boolean {
  return isRepositoryUrl(url) && liesUnder(new URL(url), allowed);
}

/** Says whether a repository may send lull on to a URL, by a redirect, an index entry or a token service. */
export function mayFollow(url: URL, settings: Settings): boolean {
  if (!["http:", "https:", "oci:"].includes(url.protocol)) return false;
  const host = url.host.toLowerCase();
  const matches = (entry: string): boolean => (entry.startsWith("*.") ? host.endsWith(entry.slice(1)) : host === entry);
  return (
    settings.get(DOWNLOAD_HOSTS).some((entry) => matches(entry.toLowerCase())) ||
    (!HIDDEN_SEGMENT.test(url.pathname) && liesUnder(url, settings.get(REPOSITORIES)))
  );
}

function liesUnder(url: URL, allowed: string[]): boolean {
  return allowed.some((entry) => asPrefix(url).startsWith(asPrefix(new URL(entry))));
}

function asPrefix({ protocol, host, pathname }: URL): string {
  return `${protocol}//${host.toLowerCase()}${pathname.replace(/\/?$/, "/")}`;
}
