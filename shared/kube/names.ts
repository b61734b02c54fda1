import { isIP } from "node:net";
import { quote } from "../util/text.ts";

const DNS_LABEL = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/;
const LABEL_NAME = /^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$/;

/** Says whether a namespace can have this name. */
export function isDnsLabel(text: string): boolean {
  return text.length <= 63 && DNS_LABEL.test(text);
}

/** Says whether a Service can have this name, and the name is no longer than `maxLength`. */
export function isServiceName(text: string, maxLength: number): boolean {
  return isDnsLabel(text) && /^[a-z]/.test(text) && text.length <= maxLength;
}

/** Says whether most kinds of object can have this name. */
export function isDnsSubdomain(text: string): boolean {
  return text.length <= 253 && text.split(".").every((part) => DNS_LABEL.test(part));
}

/** Says whether a text can be a label's value. */
export function isLabelValue(text: string): boolean {
  return text === "" || (text.length <= 63 && LABEL_NAME.test(text));
}

/** Says whether a text can be a label's key. */
export function isLabelKey(text: string): boolean {
  const slash = text.indexOf("/");
  const name = text.slice(slash + 1);
  return name !== "" && isLabelValue(name) && (slash < 0 || isDnsSubdomain(text.slice(0, slash)));
}

/** Says whether a text is a range of IPv4 or IPv6 addresses. */
export function isCidr(text: string): boolean {
  const [, address = "", bits] = /^([\da-fA-F.:]+)\/(0|[1-9]\d*)$/.exec(text) ?? [];
  return isIP(address) !== 0 && Number(bits) <= (isIP(address) === 4 ? 32 : 128);
}

/** Gives the error for a field's text, unless it `holds`. `expected` completes "is not …". */
export function validateText(path: string, text: string, holds: boolean, expected: string): string[] {
  return holds ? [] : [`${path}: ${quote(text)} is not ${expected}`];
}
