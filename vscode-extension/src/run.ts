/** Running a program, without a shell. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { createInterface } from "node:readline";

export interface Watcher {
  onLine: (line: string) => void;
  signal?: AbortSignal;
}

/** Rejects with the program's last line of error output, which is where pip gives the cause. */
export async function run(program: string, args: string[], watcher?: Watcher): Promise<void> {
  const child = spawn(program, args, {
    stdio: ["ignore", "pipe", "pipe"],
    signal: watcher?.signal,
    windowsHide: true,
  });
  let complaint = "";
  createInterface(child.stdout).on("line", (line) => watcher?.onLine(line));
  createInterface(child.stderr).on("line", (line) => {
    complaint = line.trim() || complaint;
    watcher?.onLine(line);
  });
  const [status] = (await once(child, "close")) as [number | null];
  if (status === 0) return;
  throw new Error(complaint || `${path.basename(program)} ended with status ${String(status)}.`);
}
