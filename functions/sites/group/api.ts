import {
  ageColumn,
  type Column,
  clusterKind,
  defineApi,
  type ObjectOf,
  optionalFields,
  reasonColumn,
  statusSchema,
  Type,
} from "../../../shared/index.ts";
import { converters } from "../conversion.ts";
import { SITE_GROUP, siteSelector, text, texts } from "../schema.ts";

const nodeUnits = Type.Array(text, { description: "Members by name." });
const autoFindNodeKeys = Type.Array(text, { description: "Each set of values of these Node labels gets a unit." });
const unitNumber = Type.Integer({ default: 0 });
const commonSpec = {
  selector: siteSelector("Members by label. An empty selector matches every unit."),
  workload: Type.Array(optionalFields({ name: text, type: text, selector: siteSelector("Only stored.") }), {
    description: "Only stored.",
  }),
};

const schema = optionalFields({
  spec: optionalFields({ ...commonSpec, nodeUnits, autoFindNodeKeys }),
  status: statusSchema({
    nodeUnits: texts,
    unitNumber,
    workloadStatus: Type.Array(optionalFields({ workloadName: text, readyUnit: texts, notReadyUnit: texts })),
  }),
});

const olderSchema = optionalFields({
  spec: optionalFields({ ...commonSpec, nodeunits: nodeUnits, autofindnodekeys: autoFindNodeKeys }),
  status: statusSchema({
    nodeunits: texts,
    unitnumber: unitNumber,
    workloadstatus: Type.Array(optionalFields({ workloadname: text, readyunit: texts, notreadyunit: texts })),
  }),
});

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
