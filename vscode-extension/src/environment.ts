/** The extension's own virtual environment, filled from the wheel that it carries. */

import { createHash } from "node:crypto";
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { IS_WINDOWS, isExecutable, placesOnPath, programIn } from "./paths";
import { run, type Watcher } from "./run";

/** `local` adds the runtime for models on this machine. */
export type Edition = "light" | "local";

export interface Installation {
  server: string;
  edition: Edition;
  wheelDigest: string;
}

const PYTHON_NAMES = ["python3", "python", "python3.13", "python3.12", "python3.11", "py"];
const CAN_HOST_SERVER = "import ensurepip, sys; sys.exit(sys.version_info < (3, 11))";
const PIP_INSTALL = ["-I", "-m", "pip", "install", "--no-input", "--disable-pip-version-check"];

export class Environment {
  readonly server: string;
  private readonly python: string;
  /** Written last, so that an interrupted install does not count as one. */
  private readonly receipt: string;

  constructor(
    private readonly folder: string,
    private readonly wheelFolder: string,
  ) {
    const scripts = path.join(folder, IS_WINDOWS ? "Scripts" : "bin");
    this.server = programIn(scripts, "slice-lsp");
    this.python = programIn(scripts, "python");
    this.receipt = path.join(folder, "slice-installation.json");
  }

  async installation(): Promise<Installation | undefined> {
    // The link to the interpreter dangles once the Python that it came from is removed.
    if (!(await isExecutable(this.python))) return undefined;
    try {
      const recorded = JSON.parse(await readFile(this.receipt, "utf8")) as Installation;
      return { ...recorded, server: this.server };
    } catch {
      return undefined;
    }
  }

  /** Whether an update of the extension has brought another wheel. */
  async isStale(installation: Installation): Promise<boolean> {
    return installation.wheelDigest !== (await digest(await this.wheel()));
  }

  async install(edition: Edition, preferred: string | undefined, watcher: Watcher): Promise<void> {
    const wheel = await this.wheel();
    const previous = await this.installation();
    if (!previous) await this.create(preferred, watcher);
    else if (await this.isStale(previous)) {
      // pip would keep the old files if the version number were the same.
      await run(this.python, [...PIP_INSTALL, "--force-reinstall", "--no-deps", wheel], watcher);
    }
    const requirement = edition === "local" ? `${wheel}[mcp,local]` : `${wheel}[mcp]`;
    await run(this.python, [...PIP_INSTALL, requirement], watcher);
    await writeFile(this.receipt, JSON.stringify({ edition, wheelDigest: await digest(wheel) }));
  }

  private async create(preferred: string | undefined, watcher: Watcher): Promise<void> {
    const python = await findPython(preferred);
    await rm(this.folder, { recursive: true, force: true });
    await mkdir(this.folder, { recursive: true });
    watcher.onLine(`Creating an environment with ${python}`);
    await run(python, ["-I", "-m", "venv", this.folder], watcher);
  }

  private async wheel(): Promise<string> {
    const name = (await readdir(this.wheelFolder)).find((file) => file.endsWith(".whl"));
    if (!name) throw new Error("this build of the extension carries no wheel.");
    return path.join(this.wheelFolder, name);
  }
}

async function findPython(preferred: string | undefined): Promise<string> {
  const onPath = PYTHON_NAMES.flatMap((name) => placesOnPath(name, process.env.PATH));
  for (const python of preferred ? [preferred, ...onPath] : onPath) {
    if (await canHostServer(python)) return python;
  }
  throw new Error("it needs Python 3.11 or later, with venv and pip, and there is none on PATH.");
}

async function canHostServer(python: string): Promise<boolean> {
  if (!(await isExecutable(python))) return false;
  return run(python, ["-I", "-c", CAN_HOST_SERVER]).then(
    () => true,
    () => false,
  );
}

async function digest(file: string): Promise<string> {
  const bytes = await readFile(file);
  return createHash("sha256").update(bytes).digest("hex");
}
