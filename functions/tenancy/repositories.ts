import { defineSetting, listOf, textThat } from "../../shared/index.ts";

/** This allows no credentials, query, escape or dot segment, so helm and lull read a URL in the same way. */
const PLAIN_URL = /^(https?|oci):\/\/[\w.:[\]-]+(\/(?!\.\.?(\/|$))[\w.~+-]+)*\/?$/;

function isRepositoryUrl(text: string): boolean {
  return PLAIN_URL.test(text) && URL.canParse(text);
}

export const REPOSITORIES = defineSetting(
  "LULL_CHART_REPOSITORIES",
  "",
  listOf(textThat(isRepositoryUrl, "a plain http, https or oci URL")),
);

/** Says whether a URL lies under one of `allowed`, by scheme, host and whole path segments. */
export function isAllowed(url: string, allowed: string[]): boolean {
  return isRepositoryUrl(url) && allowed.some((entry) => asPrefix(url).startsWith(asPrefix(entry)));
}

function asPrefix(url: string): string {
  const { protocol, host, pathname } = new URL(url);
  return `${protocol}//${host.toLowerCase()}${pathname.replace(/\/?$/, "/")}`;
}
