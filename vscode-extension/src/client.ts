/** The language client's options. */

import { setTimeout as sleep } from "node:timers/promises";
import { type LogOutputChannel, window, workspace } from "vscode";
import {
  LanguageClient,
  type Middleware,
  RevealOutputChannelOn,
  ShowMessageNotification,
  ShowMessageRequest,
  State,
  WorkDoneProgressCancelNotification,
} from "vscode-languageclient/node";
import { complete } from "./editorModels";
import { relayFailure, relayMessage, relayQuestion } from "./messages";
import { JobProgress } from "./progress";
import type { Proposals } from "./proposals";
import { askRequest, completeRequest, failureNotification, keysNotification } from "./protocol";
import { ask } from "./questions";
import { type ServerSettings, serverSettings } from "./settings";

interface Launch {
  program: string;
  folder: string;
  keys: Record<string, string>;
  settings: ServerSettings;
  log: LogOutputChannel;
  proposals: Proposals;
  executeCommand: Middleware["executeCommand"];
}

const SCHEMES = ["file", "untitled", "vscode-notebook-cell"];
const START_SECONDS = 30;

export function createClient(launch: Launch): LanguageClient {
  const env = { ...process.env, SLICE_SAVED_KEYS: JSON.stringify(launch.keys) };
  const jobs = new JobProgress((token) =>
    client.sendNotification(WorkDoneProgressCancelNotification.type, { token }),
  );
  const client: LanguageClient = new LanguageClient(
    "slice",
    "Slice",
    { command: launch.program, options: { cwd: launch.folder, env } },
    {
      documentSelector: SCHEMES.map((scheme) => ({ scheme, language: "python" })),
      initializationOptions: {
        trusted: workspace.isTrusted,
        ownInterface: true,
        settings: launch.settings,
      },
      outputChannel: launch.log,
      traceOutputChannel: withoutKeys(launch.log),
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      middleware: {
        executeCommand: launch.executeCommand,
        handleWorkDoneProgress: (token, step, next) => {
          jobs.show(token, step);
          if (step.kind === "end") next(token, step); // The client then forgets the token.
        },
        workspace: {
          configuration: async ({ items }) => {
            const settings = await serverSettings();
            return items.map(({ section }) => (section === "slice" ? settings : null));
          },
        },
      },
    },
  );
  client.onNotification(ShowMessageNotification.type, (params) => void relayMessage(params));
  client.onNotification(failureNotification, (params) => void relayFailure(params));
  client.onRequest(ShowMessageRequest.type, relayQuestion);
  let stops = 0;
  client.onRequest(askRequest, async (question, token) => {
    const stopsBefore = stops;
    const answer = await ask(question, launch.proposals);
    // VS Code lets no extension take a notification back, so its buttons can outlive the job.
    if (answer && (token.isCancellationRequested || stops > stopsBefore)) {
      void window.showWarningMessage("The job that asked this has ended. Run the action again.");
    }
    return answer;
  });
  client.onRequest(completeRequest, complete);
  client.onDidChangeState(({ newState }) => {
    if (newState !== State.Stopped) return;
    stops += 1;
    jobs.endAll();
  });
  return client;
}

/** A verbose trace shows each message whole, and people paste their logs into bug reports. */
function withoutKeys(log: LogOutputChannel): LogOutputChannel {
  const trace = (message: string) => {
    if (!message.includes(keysNotification.method)) log.trace(message);
  };
  return Object.create(log, { trace: { value: trace } }) as LogOutputChannel;
}

/** A program that is no language server, such as `python` itself, would be awaited for ever. */
export async function startInTime(client: LanguageClient, program: string): Promise<void> {
  const isLate = await Promise.race([
    client.start().then(() => false),
    sleep(START_SECONDS * 1000, true, { ref: false }),
  ]);
  if (isLate) throw new Error(`${program} did not answer within ${START_SECONDS} seconds.`);
}
