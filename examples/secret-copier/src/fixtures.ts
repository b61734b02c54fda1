import { DOMAIN, TO } from "./api.ts";

export const HOME = { namespace: "shared-secrets", name: "login" };

export function aSource(to: string, password: string, copy = "true"): object {
  const metadata = { ...HOME, labels: { [`${DOMAIN}/copy`]: copy }, annotations: { [TO]: to } };
  return { apiVersion: "v1", kind: "Secret", metadata, data: { password: btoa(password) } };
}

export function aNamespace(name: string, team: string): object {
  return { apiVersion: "v1", kind: "Namespace", metadata: { name, labels: { team } } };
}
