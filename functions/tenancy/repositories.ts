import { defineSetting, listOf, textThat } from "../../shared/index.ts";

/** No credentials, query, escape or dot segment, so that helm and lull cannot read a URL in two ways. */
const PLAIN_URL = /^(https?|oci):\/\/[\w.:[\]-]+(\/(?!\.\.?(\/|$))[\w.~+-]+)*\/?$/;

function isRepositoryUrl(text: string): boolean {
  return PLAIN_URL.test(text) && URL.canParse(text);
}

export const REPOSITORIES = defineSetting(
  "LULL_CHART_REPOSITORIES",
  "",
  listOf(textThat(isRepositoryUrl, "a plain http, https or oci URL")),
);

/** Whether a URL lies under one of `allowed`, by scheme, host and whole path segments. */
export function isAllowed(url: string, allowed: string[]): boolean {
  return isRepositoryUrl(url) && allowed.some((entry) => asPrefix(url).startsWith(asPrefix(entry)));
}

function asPrefix(url: string): string {
  const { protocol, host, pathname } = new URL(url);
  return `${protocol}//${host.toLowerCase()}${pathname.replace(/\/?$/, "/")}`;
}
