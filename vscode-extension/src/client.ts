/** The language client's options. */

import { setTimeout as sleep } from "node:timers/promises";
import { type LogOutputChannel, workspace } from "vscode";
import {
  LanguageClient,
  type Middleware,
  RevealOutputChannelOn,
  ShowMessageNotification,
  ShowMessageRequest,
} from "vscode-languageclient/node";
import { relayMessage, relayQuestion } from "./messages";
import { type ServerSettings, serverSettings } from "./settings";

interface Launch {
  program: string;
  folder: string;
  apiKey: string | undefined;
  settings: ServerSettings;
  log: LogOutputChannel;
  executeCommand: Middleware["executeCommand"];
}

const SCHEMES = ["file", "untitled", "vscode-notebook-cell"];
const START_SECONDS = 30;

export function createClient(launch: Launch): LanguageClient {
  // The key travels in the environment, because a trace of the messages would show it.
  const env = { ...process.env, ...(launch.apiKey && { SLICE_API_KEY: launch.apiKey }) };
  const client = new LanguageClient(
    "slice",
    "Slice",
    { command: launch.program, options: { cwd: launch.folder, env } },
    {
      documentSelector: SCHEMES.map((scheme) => ({ scheme, language: "python" })),
      initializationOptions: {
        trusted: workspace.isTrusted,
        ownProgress: true,
        settings: launch.settings,
      },
      outputChannel: launch.log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      middleware: {
        executeCommand: launch.executeCommand,
        workspace: {
          configuration: async ({ items }) => {
            const settings = await serverSettings();
            return items.map(({ section }) => (section === "slice" ? settings : null));
          },
        },
      },
    },
  );
  client.onNotification(ShowMessageNotification.type, (it) => void relayMessage(it, launch.log));
  client.onRequest(ShowMessageRequest.type, relayQuestion);
  return client;
}

/** A program that is no language server, such as `python` itself, would be awaited for ever. */
export async function startInTime(client: LanguageClient, program: string): Promise<void> {
  const isLate = await Promise.race([
    client.start().then(() => false),
    sleep(START_SECONDS * 1000, true, { ref: false }),
  ]);
  if (isLate) throw new Error(`${program} did not answer within ${START_SECONDS} seconds.`);
}
