import type { Node } from "lull/kinds";
import { EDeployment } from "../deployment/api.ts";
import { NodeGroup } from "../group/api.ts";
import { NodeUnit } from "../unit/api.ts";

export function aNode(name: string, labels: Record<string, string> = {}, spec: Node["spec"] = {}): Node {
  return { apiVersion: "v1", kind: "Node", metadata: { name, labels }, spec };
}

export function aUnit(name: string, spec: NodeUnit["spec"] = {}, labels?: Record<string, string>): NodeUnit {
  return { apiVersion: NodeUnit.apiVersion, kind: NodeUnit.kind, metadata: { name, labels }, spec };
}

export function aGroup(name: string, spec: NodeGroup["spec"] = {}): NodeGroup {
  return { apiVersion: NodeGroup.apiVersion, kind: NodeGroup.kind, metadata: { name }, spec };
}

export function anEDeployment(name: string, spec: Partial<EDeployment["spec"]> = {}): EDeployment {
  const template = {
    metadata: { labels: { app: name } },
    spec: { containers: [{ name: "main", image: "nginx:1.27" }] },
  };
  return {
    apiVersion: EDeployment.apiVersion,
    kind: EDeployment.kind,
    metadata: { name, namespace: "default" },
    spec: { selector: { matchLabels: { app: name } }, template, ...spec },
  };
}
