/** Starts a real VS Code with the built package installed, and a browser that shows it. */

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import path from "node:path";
import { chromium } from "playwright-core";
import { PATIENCE_MS, shows } from "./eventually";
import { installModelProvider, installPythonExtension } from "./extensions";
import { cleanEnvironment, CODE_SERVER, findOnPath, makeScratch, PACKAGE, write } from "./paths";
import { Workbench } from "./workbench";

type Settings = Record<string, unknown>;

interface Options {
  settings?: Settings;
  /** Files to add to the sample project. */
  files?: Record<string, string>;
  /** The command for each key. */
  keybindings?: Record<string, string>;
  isTrusted?: boolean;
  hasPythonExtension?: boolean;
  hasModelProvider?: boolean;
  hasAgents?: boolean;
  environment?: NodeJS.ProcessEnv;
  viewport?: { width: number; height: number };
  scale?: number;
}

export interface VsCode {
  workbench: Workbench;
  stop: () => Promise<void>;
}

const QUIET_SETTINGS = {
  "editor.minimap.enabled": false,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "git.enabled": false,
  "remote.autoForwardPorts": false,
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
  "update.mode": "none",
  "workbench.colorTheme": "Dark Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};
const START_MS = 3 * PATIENCE_MS;
const SERVE = [
  "--bind-addr=127.0.0.1:0",
  "--auth=none",
  "--disable-telemetry",
  "--disable-update-check",
  "--disable-proxy",
  "--ignore-last-opened",
];
const OFFLINE_BROWSER = [
  "--disable-gpu",
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

export async function startVsCode(options: Options): Promise<VsCode> {
  const { scratch, project } = makeScratch();
  for (const [name, text] of Object.entries(options.files ?? {})) write(project, name, text);
  const user = { ...QUIET_SETTINGS, "chat.disableAIFeatures": !options.hasAgents };
  write(scratch, "data/User/settings.json", JSON.stringify(user));
  const keys = Object.entries(options.keybindings ?? {}).map(([key, command]) => ({
    key,
    command,
  }));
  write(scratch, "data/User/keybindings.json", JSON.stringify(keys));
  // In a remote window, which this is, only the machine's file can give machine-scoped settings.
  // The developer's own model servers, at their usual ports, are left alone.
  const settings = { "slice.localServers": [], ...options.settings };
  write(scratch, "data/Machine/settings.json", JSON.stringify(settings));
  if (options.hasModelProvider) installModelProvider(scratch);
  if (options.hasPythonExtension) installPythonExtension(scratch);

  const server = serve(scratch, options);
  const browser = chromium.launch({
    executablePath: findOnPath("chromium"),
    args: OFFLINE_BROWSER,
  });
  const stop = async () => {
    await Promise.allSettled([browser.then((opened) => opened.close()), server.stop()]);
    rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  };
  try {
    const viewport = options.viewport ?? { width: 1280, height: 860 };
    const page = await (await browser).newPage({ viewport, deviceScaleFactor: options.scale });
    page.setDefaultTimeout(PATIENCE_MS);
    const address = `${await server.address()}?folder=${encodeURIComponent(project)}`;
    await page.goto(address, { timeout: START_MS });
    const workbench = new Workbench(page, project);
    await workbench.ready(START_MS);
    return { workbench, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

function serve(scratch: string, { isTrusted = true, environment }: Options) {
  const env = {
    ...cleanEnvironment(path.dirname(CODE_SERVER)),
    ...environment,
    EXTENSIONS_GALLERY: "{}",
    // Whether a download is asked about must not depend on the developer's own models.
    HF_HUB_CACHE: path.join(scratch, "hub"),
    SLICE_CACHE_DIR: path.join(scratch, "cache"),
    XDG_DATA_HOME: scratch,
  };
  const folders = [
    `--config=${scratch}/code-server.yaml`,
    `--user-data-dir=${scratch}/data`,
    `--extensions-dir=${scratch}/extensions`,
  ];
  execFileSync(CODE_SERVER, [...folders, `--install-extension=${PACKAGE}`], { env });

  const trust = isTrusted ? ["--disable-workspace-trust"] : [];
  const child = spawn(CODE_SERVER, [...folders, ...SERVE, ...trust], { env, detached: true });
  const exited = once(child, "exit");
  // The whole group, so that the extension host and the language server end too.
  const kill = () => {
    if (child.pid) process.kill(-child.pid, "SIGKILL");
  };
  process.once("exit", kill);
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (chunk: Buffer) => (output += chunk.toString()));
  }
  const listening = /HTTP server listening on (\S+)\s/;
  return {
    async address(): Promise<string> {
      const said = await shows(() => Promise.resolve(output), listening);
      return String(listening.exec(said)?.[1]);
    },
    async stop(): Promise<void> {
      process.off("exit", kill);
      kill();
      await exited;
    },
  };
}
