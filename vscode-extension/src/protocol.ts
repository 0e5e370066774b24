/** What the server and this client say to each other beyond LSP. */

import { NotificationType, type Position, RequestType } from "vscode-languageclient/node";

export const GENERATE = "slice.generate";
export const GUARD = "slice.guard";
export const RUN_EXAMPLES = "slice.runExamples";
export const WRITE_TESTS = "slice.writeTests";

/** The one argument of each server command. */
export interface Target {
  uri: string;
  position: Position;
  name?: string;
}

export interface Status {
  state: "idle" | "working" | "warm";
  model: string;
  message: string;
  percentage?: number | null;
}

export interface ModelInfo {
  model: string;
  isEmbedded: boolean;
  /** Whether the server has the extra `local`. */
  isInstalled: boolean;
  isDownloaded: boolean;
  downloadGigabytes: number | null;
}

export const statusNotification = new NotificationType<Status>("slice/status");
export const cancelNotification = new NotificationType<object>("slice/cancel");
export const modelInfoRequest = new RequestType<object, ModelInfo, void>("slice/modelInfo");
