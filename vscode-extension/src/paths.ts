/** Finding programs on disk. */

import { access, constants, stat } from "node:fs/promises";
import { homedir } from "node:os";
import path from "node:path";

export const IS_WINDOWS = process.platform === "win32";

/** Expands `~` and `${workspaceFolder}`. A bare name stays as it is, to be looked up on PATH. */
export function expandPath(written: string, project?: string): string {
  const expanded = written.replace(/^~(?=$|[\\/])/, () => homedir());
  if (!project) return expanded;
  const placed = expanded.replaceAll("${workspaceFolder}", () => project);
  return isBareName(placed) ? placed : path.resolve(project, placed);
}

export function isBareName(name: string): boolean {
  return path.basename(name) === name;
}

export function programIn(folder: string, name: string): string {
  return path.join(folder, IS_WINDOWS && !name.endsWith(".exe") ? `${name}.exe` : name);
}

/** Skips relative entries, which would let an opened folder supply the program. */
export function placesOnPath(name: string, searchPath = ""): string[] {
  const folders = searchPath.split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  return folders.map((folder) => programIn(folder, name));
}

export async function firstExecutable(files: string[]): Promise<string | undefined> {
  for (const file of files) {
    if (await isExecutable(file)) return file;
  }
  return undefined;
}

export async function isExecutable(file: string): Promise<boolean> {
  try {
    await access(file, constants.X_OK);
    return (await stat(file)).isFile();
  } catch {
    return false;
  }
}
