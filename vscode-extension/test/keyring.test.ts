import assert from "node:assert/strict";
import { test } from "node:test";
import { Keyring } from "../src/keyring";

const ONE = "https://one.test/v1";
const TWO = "https://two.test/v1";

function secrets(entries: Record<string, string> = {}) {
  const stored = new Map(Object.entries(entries));
  return {
    get: (name: string) => Promise.resolve(stored.get(name)),
    store: (name: string, value: string) => Promise.resolve(void stored.set(name, value)),
    delete: (name: string) => Promise.resolve(void stored.delete(name)),
  };
}

test("each address has its own key, whatever its last slash, and an empty key removes it", async () => {
  const keyring = new Keyring(secrets(), () => ONE);
  await keyring.save(`${ONE}/`, "first");
  await keyring.save(TWO, "second");
  assert.deepEqual(await keyring.all(), { [ONE]: "first", [TWO]: "second" });
  await keyring.save(ONE, "");
  assert.deepEqual(await keyring.all(), { [TWO]: "second" });
});

test("the key of version 0.1 goes to the server in use, and to no later one", async () => {
  for (const [address, expected] of [
    [ONE, { [ONE]: "old" }],
    [undefined, {}],
  ] as const) {
    const store = secrets({ "slice.apiKey": "old" });
    assert.deepEqual(await new Keyring(store, () => address).all(), expected);
    assert.deepEqual(await new Keyring(store, () => TWO).all(), expected);
  }
});
