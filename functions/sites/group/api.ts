import { defineApi } from "lull";
import { clusterKind } from "lull/kinds";
import { ageColumn, type Column, type ObjectOf, optionalFields, reasonColumn, statusSchema, Type } from "lull/schema";
import { converters } from "../conversion.ts";
import { SITE_GROUP, siteSelector, text, texts } from "../schema.ts";

export const FINALIZER = "site.superedge.io/finalizer";

const nodeUnits = texts("Members by name.");
const autoFindNodeKeys = texts("Each set of values of these Node labels gets a unit, which is a member.");
const workload = optionalFields({
  name: text("The workload's name."),
  type: text("The workload's kind."),
  selector: siteSelector("The workload's labels."),
});
const commonSpec = {
  selector: siteSelector("Members by label. An empty selector matches every unit. It does not see groups' labels."),
  workload: Type.Array(workload, { description: "Kept, and unused. To run a workload, use an EDeployment." }),
};

const members = texts("The members.");
const unitNumber = Type.Integer({ default: 0, description: "The number of members." });
const heldUnits = texts("The units that stay in or out of the group as SuperEdge left them, against lull's rules.");
const workloadName = text("The workload's name.");
const readyUnit = texts("The units where it is ready.");
const notReadyUnit = texts("The units where it is not ready.");
const NEVER_FILLED = { description: "Never filled." };

const ABOUT = { description: "A NodeGroup is a set of NodeUnits. Their Nodes get the label <group>=<unit>." };
const ABOUT_SPEC = { description: "The members." };

const schema = optionalFields(
  {
    spec: optionalFields({ ...commonSpec, nodeUnits, autoFindNodeKeys }, ABOUT_SPEC),
    status: statusSchema({
      nodeUnits: members,
      unitNumber,
      heldUnits,
      workloadStatus: Type.Array(optionalFields({ workloadName, readyUnit, notReadyUnit }), NEVER_FILLED),
    }),
  },
  ABOUT,
);

const olderWorkloadStatus = optionalFields({
  workloadname: workloadName,
  readyunit: readyUnit,
  notreadyunit: notReadyUnit,
});
const olderSchema = optionalFields(
  {
    spec: optionalFields({ ...commonSpec, nodeunits: nodeUnits, autofindnodekeys: autoFindNodeKeys }, ABOUT_SPEC),
    status: statusSchema({
      nodeunits: members,
      unitnumber: unitNumber,
      heldUnits,
      workloadstatus: Type.Array(olderWorkloadStatus, NEVER_FILLED),
    }),
  },
  ABOUT,
);

function columns(count: string): Column[] {
  return [{ name: "Units", type: "integer", jsonPath: `.status.${count}` }, ageColumn, reasonColumn];
}

export type NodeGroup = ObjectOf<typeof schema>;
export const NodeGroup = defineApi(clusterKind(`${SITE_GROUP}/v1alpha2`, "NodeGroup", "nodegroups"), {
  schema,
  columns: columns("unitNumber"),
  shortNames: ["ng"],
  categories: ["all"],
  older: [
    {
      version: "v1alpha1",
      schema: olderSchema,
      columns: columns("unitnumber"),
      ...converters({
        lowered: [
          "nodeUnits",
          "autoFindNodeKeys",
          "unitNumber",
          "workloadStatus",
          "workloadName",
          "readyUnit",
          "notReadyUnit",
        ],
      }),
    },
  ],
});
