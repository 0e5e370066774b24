/** Which `slice-lsp` to start. */

import path from "node:path";
import type { Installation } from "./environment";
import { firstExecutable, isBareName, placesOnPath, programIn } from "./paths";

export interface Places {
  setting?: string;
  interpreter?: string;
  searchPath?: string;
  /** What the extension installed for itself. */
  own?: Pick<Installation, "server" | "edition">;
}

export async function locateServer(places: Places): Promise<string | undefined> {
  const { setting, interpreter, searchPath, own } = places;
  if (setting) return namedBy(setting, searchPath);
  return firstExecutable([
    // The user installed this one because the server found below could not run a model.
    ...(own?.edition === "local" ? [own.server] : []),
    ...(interpreter ? besideInterpreter(interpreter) : []),
    ...placesOnPath("slice-lsp", searchPath),
    ...(own ? [own.server] : []),
  ]);
}

/** A wrong setting is an error, since quietly starting another server would hide the mistake. */
async function namedBy(setting: string, searchPath: string | undefined): Promise<string> {
  const files = isBareName(setting) ? placesOnPath(setting, searchPath) : [setting];
  const found = await firstExecutable(files.filter((file) => path.isAbsolute(file)));
  if (found) return found;
  throw new Error(`slice.serverPath is ${setting}, which is not the full path of a program.`);
}

function besideInterpreter(interpreter: string): string[] {
  const folder = path.dirname(interpreter);
  // Outside a virtual environment, Windows keeps scripts one folder down.
  return [folder, path.join(folder, "Scripts")].map((place) => programIn(place, "slice-lsp"));
}
