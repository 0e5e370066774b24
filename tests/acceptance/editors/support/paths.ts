/** Where `make editor-acceptance` puts things, and a scratch copy of the sample project. */

import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";

export const REPOSITORY = path.resolve(import.meta.dirname, "../../../..");
export const SERVER = path.join(REPOSITORY, ".venv/bin/slice-lsp");
export const PACKAGE = path.join(REPOSITORY, "dist/slice-lsp.vsix");
export const CODE_SERVER = path.join(REPOSITORY, ".tools/code-server/bin/code-server");
export const NEOVIM = path.join(REPOSITORY, ".tools/neovim/bin/nvim");
const SAMPLES = path.resolve(import.meta.dirname, "../project");

export function sample(name: string): string {
  return readFileSync(path.join(SAMPLES, name), "utf8").trimEnd();
}

export function makeScratch(): { scratch: string; project: string } {
  const scratch = mkdtempSync(path.join(tmpdir(), "slice-editor-"));
  const project = path.join(scratch, "project");
  cpSync(SAMPLES, project, { recursive: true });
  return { scratch, project };
}

export function write(folder: string, name: string, text: string): void {
  const file = path.join(folder, name);
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, text);
}

export function findOnPath(name: string): string {
  const found = searchFolders().find((folder) => existsSync(path.join(folder, name)));
  if (!found) throw new Error(`${name} is not on PATH`);
  return path.join(found, name);
}

/** The environment without the developer's own server, model or key, and `first` ahead on PATH. */
export function cleanEnvironment(first: string): NodeJS.ProcessEnv {
  const folders = searchFolders().filter((folder) => !existsSync(path.join(folder, "slice-lsp")));
  const kept = Object.entries(process.env).filter(([name]) => !/^(SLICE|VSCODE)_/.test(name));
  return { ...Object.fromEntries(kept), PATH: [first, ...folders].join(path.delimiter) };
}

function searchFolders(): string[] {
  return process.env.PATH?.split(path.delimiter) ?? [];
}
