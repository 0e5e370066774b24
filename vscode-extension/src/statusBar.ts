/** The status bar item: the model and its state, and a click away from the commands. */

import {
  type Command,
  Disposable,
  StatusBarAlignment,
  ThemeColor,
  window,
  workspace,
} from "vscode";
import type { Connection, ConnectionStatus } from "./connection";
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
    if (isPython || status.state === "working") item.show();
    else item.hide();
  };
  update();
  return Disposable.from(
    item,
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
  if (status.failure && status.state !== "working") {
    return {
      text: `$(error) Slice: ${shortModelName(status.model)} failed`,
      tooltip: status.failure,
      command: LIST_COMMANDS,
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
