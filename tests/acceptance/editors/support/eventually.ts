/** Editors answer when they are ready, so checks wait for a state and never for a fixed time. */

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

/** A machine that is busy with other work needs more. */
export const PATIENCE_MS = 1000 * Number(process.env.EDITOR_PATIENCE_SECONDS ?? 60);

/** Repeats `check` until it stops throwing, and passes on its last failure. */
export async function eventually<T>(check: () => T | Promise<T>, ms = PATIENCE_MS): Promise<T> {
  const deadline = Date.now() + ms;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(150);
    }
  }
}

export function shows(read: () => Promise<string>, pattern: RegExp, ms?: number): Promise<string> {
  return eventually(async () => {
    const text = await read();
    assert.match(text, pattern);
    return text;
  }, ms);
}

export function becomes<T>(read: () => T | Promise<T>, expected: T): Promise<void> {
  return eventually(async () => assert.deepEqual(await read(), expected));
}
