import { expect, it } from "vitest";
import { isQuotaKey } from "./quota-keys.ts";

it.each([
  "cpu",
  "limits.ephemeral-storage",
  "requests.storage",
  "services.nodeports",
  "hugepages-2Mi",
  "requests.hugepages-1Gi",
  "count/deployments.apps",
  "gold.storageclass.storage.k8s.io/requests.storage",
  "requests.nvidia.com/gpu",
])("knows %s", (key) => expect(isQuotaKey(key)).toBe(true));

it.each([
  "limit.cpu",
  "limits.cpus",
  "storage",
  "limits.storage",
  "limits.hugepages-2Mi",
  "gpu",
  "count/",
  "a/b/c",
  "",
])("does not know %j", (key) => expect(isQuotaKey(key)).toBe(false));
