/** Makes a `plan` that changes its input fail. The input may refer to itself, and parts of it may be frozen already. */
export function deepFreeze<T>(value: T, seen = new WeakSet<object>()): T {
  if (typeof value !== "object" || value === null || seen.has(value) || ArrayBuffer.isView(value)) return value;
  seen.add(value);
  for (const each of Object.values(Object.freeze(value))) deepFreeze(each, seen);
  return value;
}
