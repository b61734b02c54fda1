/*
 * Deployment tools keep a copy of an object's spec in an annotation. Whoever reads a bundle may lack the right to read
 * that spec, and it may have passwords.
 */

const COPY_KEYS =
  /last-applied|^kapp\.k14s\.io\/original|^objectset\.rio\.cattle\.io\/applied$|^lull\.dev\/.*template$/;
const COPY_VALUES = /\b(apiVersion|spec|containers|env|data|stringData)\\?["']?\s*:/;
const MAX_VALUE_LENGTH = 256;
/** Multus reports a Pod's interfaces in these, at some length, and ONAP's orchestrator reads them. */
const LONG_REPORTS = /^k8s\.v1\.cni\.cncf\.io\/networks?-status$/;

/** Says whether a bundle may show a member's annotation. Any long value could be an encoded copy. */
export function isShown(key: string, value: string): boolean {
  if (COPY_KEYS.test(key) || COPY_VALUES.test(value)) return false;
  return value.length <= MAX_VALUE_LENGTH || LONG_REPORTS.test(key);
}
