import { VERSION } from "../../shared/api/install.ts";
import type { Part } from "./part.ts";

export const SBOM_FILE = "sbom.cdx.json";

export interface Component extends Pick<Part, "type" | "name" | "version" | "purl"> {
  "bom-ref": string;
  licenses?: [{ expression: string }];
  hashes?: [{ alg: "SHA-256"; content: string }];
  components?: Component[];
}

export function componentOf({ type, name, version, purl, license, sha256, parts }: Part): Component {
  return {
    type,
    "bom-ref": purl,
    name,
    version,
    purl,
    licenses: license ? [{ expression: license }] : undefined,
    hashes: sha256 ? [{ alg: "SHA-256", content: sha256 }] : undefined,
    components: parts?.map(componentOf),
  };
}

/** A CycloneDX document. It has no time or serial number, so that the same source gives the same bytes. */
export function sbomOf(components: Component[]): string {
  const lull = { type: "application", "bom-ref": "lull", name: "lull", version: VERSION };
  const document = {
    bomFormat: "CycloneDX",
    specVersion: "1.6",
    version: 1,
    metadata: { component: { ...lull, licenses: [{ expression: "Apache-2.0" }] } },
    components,
    dependencies: [{ ref: lull["bom-ref"], dependsOn: components.map((each) => each["bom-ref"]) }],
  };
  return `${JSON.stringify(document, null, 2)}\n`;
}
