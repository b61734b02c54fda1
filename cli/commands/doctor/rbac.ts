import type { V1ResourceAttributes } from "@kubernetes/client-node";
import { SYSTEM_NAMESPACE } from "../../../shared/api/install.ts";
import { type Role, ServiceAccount, SubjectAccessReview } from "../../../shared/kube/kinds.ts";
import type { Manifest, NamespacedName } from "../../../shared/kube/objects.ts";
import type { Rest } from "../../../shared/kube/rest.ts";
import { review } from "../../../shared/server/auth.ts";
import { mapLimit } from "../../../shared/util/concurrency.ts";
import { summarize } from "../../../shared/util/text.ts";
import { objectsOf } from "../../manifests/install.ts";
import { APPLY_AGAIN, type Fault, type Finding, type Installation } from "./check.ts";

const REVIEWS_AT_ONCE = 8;

/** Asks the API server, so that a permission counts whichever role or authorizer gives it. */
export async function checkRbac({ rest, read, install }: Installation): Promise<Finding> {
  const objects = objectsOf(install);
  const accounts = objects.filter(
    ({ kind, metadata }) => kind === ServiceAccount.kind && metadata.namespace === SYSTEM_NAMESPACE,
  );
  const faults: Fault[] = [];
  for (const { metadata: account } of accounts) {
    if (!(await read.get(ServiceAccount, account))) {
      faults.push({ fault: `ServiceAccount ${account.name} is missing`, cure: APPLY_AGAIN });
      continue;
    }
    // An account's roles have the account's name.
    const needed = objects.filter(({ metadata }) => metadata.name === account.name).flatMap(grantedBy);
    const allowed = await mapLimit(needed, REVIEWS_AT_ONCE, (access) => isAllowed(rest, account, access));
    const denied = needed.filter((_, i) => !allowed[i]).map(accessText);
    if (denied.length > 0)
      faults.push({ fault: `ServiceAccount ${account.name} may not ${summarize(denied, ", ")}`, cure: APPLY_AGAIN });
  }
  return { summary: `${accounts.length} ServiceAccounts have all that they need`, faults };
}

export async function isAllowed(
  rest: Rest,
  { namespace, name }: NamespacedName,
  resourceAttributes: V1ResourceAttributes,
): Promise<boolean> {
  const user = `system:serviceaccount:${namespace}:${name}`;
  const groups = ["system:authenticated", "system:serviceaccounts", `system:serviceaccounts:${namespace}`];
  return (await review(rest, SubjectAccessReview, { user, groups, resourceAttributes })).status?.allowed === true;
}

function grantedBy(object: Manifest): V1ResourceAttributes[] {
  const { rules = [], metadata } = object as Role;
  return rules.flatMap(({ apiGroups: [group] = [], resources = [], resourceNames = [undefined], verbs }) =>
    resources.flatMap((path) => {
      const [resource, subresource] = path.split("/");
      const target = { group, resource, subresource, namespace: metadata.namespace };
      return resourceNames.flatMap((name) => verbs.map((verb) => ({ ...target, name, verb })));
    }),
  );
}

function accessText({ verb, resource, subresource, name, namespace }: V1ResourceAttributes): string {
  const what = subresource ? `${resource}/${subresource}` : resource;
  return [verb, what, name, namespace && `in ${namespace}`].filter(Boolean).join(" ");
}
