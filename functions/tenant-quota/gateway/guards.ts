import { util } from "lull";
import type { Settings } from "lull/schema";
import { specOf, type TenantGateway } from "./api.ts";
import { imageText, validateRepository } from "./image.ts";

/* nginx reads every Secret, so lull refuses some values that KubeGems accepts. One that KubeGems already ran stays. */

export const UNSAFE_VALUES = "UnsafeValues";

/** Holds the values that a gateway has run with since before the takeover. */
export interface Inherited {
  image?: string;
  configMapData?: Record<string, string>;
}

export interface Verdicts {
  refused: string[];
  /** Each of these would be refused, if its value were not inherited. */
  tolerated: string[];
}

export function judgeValues(gateway: TenantGateway, settings: Settings, inherited: Inherited): Verdicts {
  const { image, configMapData = {} } = specOf(gateway);
  const findings = [
    { errors: validateRepository(image.repository, settings), isInherited: imageText(image) === inherited.image },
    ...Object.entries(configMapData).map(([key, value]) => ({
      errors: validateSetting(key, value),
      isInherited: value === util.getOwn(inherited.configMapData, key),
    })),
  ];
  return {
    refused: findings.flatMap(({ errors, isInherited }) => (isInherited ? [] : errors)),
    tolerated: findings.flatMap(({ errors, isInherited }) => (isInherited ? errors : [])),
  };
}

function validateSetting(key: string, value: string): string[] {
  const path = `spec.configMapData.${key}`;
  // nginx's controller reads its keys in any case.
  if (/-snippet$/iu.test(key)) return [`${path}: snippets are not allowed, since a gateway reads every Secret`];
  return /\p{Cc}/u.test(value) ? [`${path}: must be one line with no control character (in YAML, use >-)`] : [];
}
