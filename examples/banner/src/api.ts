import { defineApi } from "lull";
import { namespacedKind } from "lull/kinds";
import { type ObjectOf, statusSchema, Type } from "lull/schema";

/** One schema gives the CRD, the validator and the TypeScript type. */
const schema = Type.Object({
  spec: Type.Object({
    text: Type.String({ maxLength: 4096, description: "What the page says." }),
    showAt: Type.Optional(
      Type.String({ format: "date-time", description: "The page is not written before this time." }),
    ),
  }),
  status: Type.Optional(statusSchema({})),
});

export type Banner = ObjectOf<typeof schema>;
export const Banner = defineApi(namespacedKind("banner.example.com/v1", "Banner"), { schema });
