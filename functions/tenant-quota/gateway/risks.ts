import type { Reader, Risk } from "lull";
import type { TenantGateway } from "./api.ts";
import { imageIn, vulnerabilityOf } from "./image.ts";
import { getDeployment, nginxOf } from "./in-use.ts";

/** Goes by the Deployment and not by the status, so that it also finds a gateway that is paused or not yet seen. */
export async function risks(root: TenantGateway, read: Reader): Promise<Risk[]> {
  const flaw = vulnerabilityOf(imageIn(nginxOf(root, await getDeployment(root, read))));
  return flaw ? [flaw] : [];
}
