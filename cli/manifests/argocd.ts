import { isApi } from "../../shared/api/crd.ts";
import type { FunctionDef } from "../../shared/api/define.ts";
import type { Root } from "../../shared/api/root.ts";
import { groupOf } from "../../shared/kube/objects.ts";
import { sortedUnique } from "../../shared/util/values.ts";

/** The reasons of `Ready=False` that mean a wait for any root. */
const WAITS = ["Deleting", "Progressing", "Restoring"];

/** Gives a merge patch for the ConfigMap `argocd-cm`, with a health check for each root kind. */
export function argocdHealth(functions: FunctionDef[]): object {
  const roots = functions.flatMap((fn) => fn.roots).filter(({ kind }) => isApi(kind));
  const keyOf = ({ kind }: Root): string => `resource.customizations.health.${groupOf(kind)}_${kind.kind}`;
  return { data: Object.fromEntries(roots.map((root) => [keyOf(root), checkFor(root)])) };
}

function checkFor({ waits = [] }: Root): string {
  const reasons = sortedUnique([...WAITS, ...waits]).map((reason) => `[${JSON.stringify(reason)}] = true`);
  return `local waits = { ${reasons.join(", ")} }
local conditions = {}
for _, condition in ipairs((obj.status or {}).conditions or {}) do conditions[condition.type] = condition end
local function is(name, value) return conditions[name] ~= nil and conditions[name].status == value end
local function health(state, name) return { status = state, message = conditions[name].message } end
if is("Paused", "True") then return health("Suspended", "Paused") end
if is("Reconciled", "False") then return health("Degraded", "Reconciled") end
if conditions.Ready == nil or conditions.Ready.observedGeneration ~= obj.metadata.generation then
  return { status = "Progressing", message = "Waiting for lull" }
end
if is("Ready", "True") then return health("Healthy", "Ready") end
if is("Stalled", "True") then return health("Degraded", "Stalled") end
if is("ReplicaFailure", "True") then return health("Degraded", "ReplicaFailure") end
if is("Progressing", "False") then return health("Degraded", "Progressing") end
if is("RolledOut", "False") and conditions.RolledOut.reason == "RolloutFailed" then return health("Degraded", "RolledOut") end
return health(waits[conditions.Ready.reason] and "Progressing" or "Degraded", "Ready")
`;
}
