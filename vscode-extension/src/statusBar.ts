/** The status bar item: the model and its state, and a click away from the commands. */

import {
  type Command,
  commands,
  Disposable,
  StatusBarAlignment,
  ThemeColor,
  window,
  workspace,
} from "vscode";
import type { Connection, ConnectionStatus } from "./connection";
import { relayFailure } from "./messages";
import { shortModelName } from "./wording";

interface Appearance {
  text: string;
  tooltip: string;
  command: string | Command;
  backgroundColor?: ThemeColor;
}

const LIST_COMMANDS: Command = {
  title: "Show Slice's commands",
  command: "workbench.action.quickOpen",
  arguments: [">Slice: "],
};

const SHOW_FAILURE = "slice.showFailure";

const MODEL_STATES = {
  idle: { icon: "circle-outline", words: "has not been used lately" },
  warm: { icon: "circle-filled", words: "is ready" },
  working: { icon: "loading~spin", words: "is working" },
};

export function showStatus(connection: Connection): Disposable {
  const item = window.createStatusBarItem("status", StatusBarAlignment.Right, 100);
  item.name = "Slice";
  let status: ConnectionStatus = { state: "starting" };

  const update = () => {
    Object.assign(item, { backgroundColor: undefined }, appearance(status));
    const isPython = window.activeTextEditor?.document.languageId === "python";
    if (isPython || status.state === "working" || "question" in status) item.show();
    else item.hide();
  };
  update();
  return Disposable.from(
    item,
    commands.registerCommand(SHOW_FAILURE, relayFailure),
    window.onDidChangeActiveTextEditor(update),
    // Changing a document's language opens it anew.
    workspace.onDidOpenTextDocument(update),
    connection.onDidChangeStatus((next) => {
      status = next;
      update();
    }),
  );
}

function appearance(status: ConnectionStatus): Appearance {
  switch (status.state) {
    case "starting":
      return { text: "$(loading~spin) Slice", tooltip: "Starting", command: "slice.showLog" };
    case "missing":
      return {
        text: "$(warning) Slice: no server",
        tooltip: "Click to install the language server",
        command: "slice.restart",
      };
    case "stopped":
      return {
        text: "$(error) Slice: stopped",
        tooltip: "Click to restart the language server",
        command: "slice.restart",
      };
  }
  if (!workspace.isTrusted) {
    return {
      text: "$(shield) Slice: restricted",
      tooltip: "Trust this workspace to run examples and generate code",
      command: "workbench.trust.manage",
    };
  }
  if (status.question) {
    return {
      text: "$(question) Slice: waiting for your answer",
      tooltip: status.question,
      command: "notifications.showList", // Esc hides a question, and leaves it in this list.
      backgroundColor: new ThemeColor("statusBarItem.warningBackground"),
    };
  }
  if (status.failure && status.state !== "working") {
    const failure = { message: `slice: ${status.failure}`, remedy: status.remedy };
    return {
      text: `$(error) Slice: ${status.remedy ? shortModelName(status.model) : "generation"} failed`,
      tooltip: status.failure,
      command: { title: "Show the failure", command: SHOW_FAILURE, arguments: [failure] },
      backgroundColor: new ThemeColor("statusBarItem.errorBackground"),
    };
  }
  const { icon, words } = MODEL_STATES[status.state];
  return {
    text: status.model ? `$(${icon}) Slice: ${shortModelName(status.model)}` : `$(${icon}) Slice`,
    tooltip: `${status.model || "The model"} ${words}\n${status.message}`.trim(),
    command: LIST_COMMANDS,
  };
}
