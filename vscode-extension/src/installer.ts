/** Asking before an install, and showing its progress. */

import {
  commands,
  type ExtensionContext,
  type LogOutputChannel,
  ProgressLocation,
  Uri,
  window,
} from "vscode";
import { type Edition, Environment } from "./environment";
import { selectedInterpreter } from "./interpreter";
import { showFailure } from "./messages";
import { withoutLinks } from "./wording";

const LIGHT_SIZE = "about 140 MB";
const TITLES = { light: "Installing the Slice server", local: "Installing the model runtime" };
/** The lines of pip's output that tell a user something, without their long tails. */
const STEP = /^\s*(Creating an environment|Collecting [\w.-]+|Downloading .*|Installing)/;

export class Installer {
  readonly environment: Environment;

  constructor(
    context: ExtensionContext,
    private readonly log: LogOutputChannel,
  ) {
    const folder = Uri.joinPath(context.globalStorageUri, "server").fsPath;
    this.environment = new Environment(folder, context.asAbsolutePath("dist/wheel"));
  }

  async askForServer(): Promise<boolean> {
    const answer = await window.showInformationMessage(
      `Slice needs its language server. Install it in an environment of its own (${LIGHT_SIZE})?`,
      "Install",
      "Set Its Path",
    );
    if (answer === "Set Its Path") {
      await commands.executeCommand("workbench.action.openSettings", "slice.serverPath");
    }
    return answer === "Install";
  }

  async updateIfStale(): Promise<void> {
    const installation = await this.environment.installation();
    if (installation && (await this.environment.isStale(installation))) {
      await this.install(installation.edition, "Updating the Slice server");
    }
  }

  /** Reports its own failure, so that whichever server is still there can start. */
  async install(edition: Edition, title = TITLES[edition]): Promise<void> {
    const options = { location: ProgressLocation.Notification, title, cancellable: true };
    await window.withProgress(options, async (progress, token) => {
      const abort = new AbortController();
      token.onCancellationRequested(() => abort.abort());
      const onLine = (line: string) => {
        this.log.info(line);
        const step = STEP.exec(line)?.[1];
        if (step) progress.report({ message: withoutLinks(step) });
      };
      try {
        const preferred = await selectedInterpreter();
        await this.environment.install(edition, preferred, { onLine, signal: abort.signal });
      } catch (error) {
        if (!token.isCancellationRequested) showFailure(`${title} failed`, error, this.log);
      }
    });
  }
}
