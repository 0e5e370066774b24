/** Shows each of the server's jobs in a notification of its own, with a Cancel button. */

import { type Progress, ProgressLocation, window } from "vscode";
import type {
  ProgressToken,
  WorkDoneProgressBegin,
  WorkDoneProgressEnd,
  WorkDoneProgressReport,
} from "vscode-languageclient/node";
import { withoutLinks } from "./wording";

type Step = WorkDoneProgressBegin | WorkDoneProgressReport | WorkDoneProgressEnd;

interface Shown {
  progress: Progress<{ message: string }>;
  end: () => void;
}

/** The language client's own display keeps Cancel two clicks away, behind the status bar. */
export class JobProgress {
  private readonly shown = new Map<ProgressToken, Shown>();

  constructor(private readonly cancel: (token: ProgressToken) => unknown) {}

  show(token: ProgressToken, step: Step): void {
    if (step.kind === "begin") this.begin(token, step);
    if (step.kind === "end") this.end(token);
    this.shown.get(token)?.progress.report({ message: withoutLinks(step.message ?? "") });
  }

  endAll(): void {
    for (const token of this.shown.keys()) this.end(token);
  }

  private begin(token: ProgressToken, { title, cancellable }: WorkDoneProgressBegin): void {
    const options = { location: ProgressLocation.Notification, title, cancellable };
    void window.withProgress(options, (progress, cancellation) => {
      cancellation.onCancellationRequested(() => this.cancel(token));
      return new Promise<void>((end) => this.shown.set(token, { progress, end }));
    });
  }

  private end(token: ProgressToken): void {
    this.shown.get(token)?.end();
    this.shown.delete(token);
  }
}
