/** Somebody else's software that lull ships. */
export interface Part {
  type: "library" | "application";
  name: string;
  version: string;
  /** The package URL, by which scanners know it. */
  purl: string;
  /** An SPDX expression. */
  license?: string;
  /** Its licence and notice files. */
  texts: string[];
  sha256?: string;
  /** What is linked into it. */
  parts?: Part[];
}

export function purlOf(type: "npm" | "golang", name: string, version: string): string {
  return `pkg:${type}/${name.split("/").map(encodeURIComponent).join("/")}@${encodeURIComponent(version)}`;
}
