import { expect, it } from "vitest";
import { remove, removeUnchanged } from "../api/writes.ts";
import { ConfigMap } from "../kube/kinds.ts";
import { deletionEvents } from "./events.ts";

const page = (name: string, uid = name) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { namespace: "web", name, uid, resourceVersion: "7" },
});
const deletes = (reason: string, names: string) => [...names].map((name) => remove(ConfigMap, page(name), reason));

it.each([remove, removeUnchanged])("%o cannot be built without a reason", (build) => {
  expect(() => build(ConfigMap, page("a"), "")).toThrow("the delete of ConfigMap a has no reason");
});

it.each([
  { name: "no delete", done: [], messages: [] },
  { name: "one delete", done: deletes("it expired", "a"), messages: ["Deleted ConfigMap/web/a: it expired"] },
  {
    name: "two reasons",
    done: [...deletes("it expired", "a"), ...deletes("its entry was removed", "b")],
    messages: ["Deleted ConfigMap/web/a: it expired", "Deleted ConfigMap/web/b: its entry was removed"],
  },
  {
    name: "many deletes for one reason",
    done: deletes("they expired", "gfedcba"),
    messages: [
      "Deleted 7 objects: they expired (ConfigMap/web/a, ConfigMap/web/b, ConfigMap/web/c, ConfigMap/web/d, ConfigMap/web/e, and 2 more)",
    ],
  },
])("words the Events for $name", ({ done, messages }) => {
  expect(deletionEvents(done).map(({ message }) => message)).toEqual(messages);
});

it("tells a second delete of the same name from the first", () => {
  const [first, second] = ["1", "2"].map((uid) => deletionEvents([remove(ConfigMap, page("a", uid), "it expired")])[0]);
  expect(first.id).not.toBe(second.id);
});
