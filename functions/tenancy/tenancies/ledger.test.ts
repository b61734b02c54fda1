import { expect, it } from "vitest";
import { aRoot } from "../testing/builders.ts";
import { ledgerWrites } from "./ledger.ts";
import { isCreatedBy } from "./namespace.ts";

const KEY = "lull.dev/namespaces";
const LEDGER = { of: "home/root", createdBy: ["old-uid", "root-uid"], own: ["app"], holdOrphans: [] };

function rootWith(ledger?: object | string, names = ["app"]) {
  const root = aRoot({ tenancies: names.map((namespace) => ({ namespace, charts: [] })) });
  const text = typeof ledger === "object" ? JSON.stringify(ledger) : ledger;
  return { ...root, metadata: { ...root.metadata, annotations: { [KEY]: text } } };
}

it.each([
  ["is not written for another's namespace", rootWith(), { ownsNamespace: false }, []],
  ["gets an own namespace", rootWith("{"), { ownsNamespace: true }, [{ ...LEDGER, createdBy: ["root-uid"] }]],
  ["is not written again", rootWith(LEDGER), { ownsNamespace: true }, []],
  ["keeps a tenancy that has no entry yet", rootWith(LEDGER), undefined, []],
  [
    "gets orphans",
    rootWith(LEDGER),
    { ownsNamespace: true, holdsOrphans: true },
    [{ ...LEDGER, holdOrphans: ["app"] }],
  ],
  ["goes with the last tenancy", rootWith(LEDGER, []), undefined, [null]],
])("the ledger %s", (_, root, entry, ledgers) => {
  const writes = ledgerWrites(root, new Map(entry && [["app", entry]]), []);

  expect(writes.map(({ body }) => JSON.parse(body.metadata.annotations[KEY]))).toEqual(ledgers);
});

it.each([
  ["a restored namespace", LEDGER, "app", "old-uid", true],
  ["a copy of it", LEDGER, "copy", "old-uid", false],
  ["one that another Controller made anew", LEDGER, "app", "other-uid", false],
  ["the namespace of a Controller that was copied", { ...LEDGER, of: "home/original" }, "app", "old-uid", false],
])("knows whether it made %s", (_, ledger, name, uid, isOwn) => {
  const namespace = { metadata: { name, annotations: { "lull.dev/created-by": uid } } };

  expect(isCreatedBy(namespace, rootWith(ledger))).toBe(isOwn);
});
