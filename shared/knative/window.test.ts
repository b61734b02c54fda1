import { expect, it, vi } from "vitest";
import { KAFKA_OFFSET, Window } from "./window.ts";

const DONE = { roots: 1, changes: 1, deferred: 0, failed: [] };
const FROM_KAFKA = { [KAFKA_OFFSET]: "0" };

function aWindow(setAlarm = vi.fn(async () => false)) {
  const window = new Window({ setAlarm });
  const send = (id: string, namespace: string, pass: () => Promise<typeof DONE>, attributes = {}) =>
    window
      .answer({ id, attributes }, (onRoots) => {
        onRoots([{ apiVersion: "v1", kind: "Root", namespace, name: "a" }]);
        return pass();
      })
      .then(
        ({ deferred }) => (deferred ? "alarm" : "done"),
        () => "retry",
      );
  const fail = (id: string, namespace = "a", attributes: object = FROM_KAFKA) =>
    send(id, namespace, () => Promise.reject(new Error("no")), attributes);
  const failEach = (count: number, ...rest: [string?, object?]) =>
    Promise.all(Array.from({ length: count }, (_, i) => fail(`${rest[0] ?? "a"}${i}`, ...rest)));
  return { setAlarm, send, fail, failEach };
}

it("leaves four failing events of a namespace to the broker, and the rest to the root's alarm", async () => {
  const { fail, failEach, send, setAlarm } = aWindow();
  expect(await failEach(6)).toEqual(["retry", "retry", "retry", "retry", "alarm", "alarm"]);
  expect(setAlarm).toHaveBeenCalledWith(expect.objectContaining({ namespace: "a" }), expect.any(Date), false);
  expect([await fail("a0"), await fail("b0", "b")]).toEqual(["retry", "retry"]);

  expect(await send("a0", "a", async () => DONE, FROM_KAFKA)).toBe("done");
  expect([await fail("a7"), await fail("a8")]).toEqual(["retry", "alarm"]);
});

it("holds half of the window at most", async () => {
  const { failEach } = aWindow();
  const answers = await Promise.all([..."abcdefghij"].map((namespace) => failEach(4, namespace)));
  expect(answers.flat().filter((answer) => answer === "retry")).toHaveLength(25);
});

it("answers for a pass that does not end, once the share is held", async () => {
  const { failEach, send } = aWindow();
  await failEach(4);
  expect(await send("slow", "a", () => new Promise(() => {}), FROM_KAFKA)).toBe("alarm");
});

it("keeps an event whose alarm cannot be set", async () => {
  const { failEach } = aWindow(vi.fn(() => Promise.reject(new Error("down"))));
  expect(new Set(await failEach(6))).toEqual(new Set(["retry"]));
});

it("changes nothing for another broker", async () => {
  expect(new Set(await aWindow().failEach(60, "a", {}))).toEqual(new Set(["retry"]));
});
