import type { Part } from "./part.ts";

export const NOTICES_FILE = "THIRD_PARTY_NOTICES.txt";

export const NOTICES_HEAD =
  "lull is licensed under Apache-2.0. It ships the software below, each under its own licence.\n";

const RULE = "=".repeat(80);

export function noticeOf({ name, version, license, texts, parts = [] }: Part): string {
  const linked =
    parts.length > 0
      ? [
          `It holds these modules, each named by the address of its source:\n${parts.map((part) => `  ${part.name} ${part.version}`).join("\n")}`,
        ]
      : [];
  const body = [...linked, ...texts.map((text) => text.replaceAll("\r\n", "\n").trimEnd())].join("\n\n");
  return `\n${RULE}\n${name} ${version} (${license})\n${RULE}\n\n${body}\n`;
}
