/** What the server and this client say to each other beyond LSP. */

import { NotificationType, type Position, RequestType } from "vscode-languageclient/node";
import type { Completion, Prompt } from "./completion";

export const GENERATE = "slice.generate";
export const GUARD = "slice.guard";
export const DOCUMENT = "slice.document";
export const RUN_EXAMPLES = "slice.runExamples";
export const PROBE = "slice.probe";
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
  /** Why the last job with the model failed. */
  failure?: string;
  /** Given if the fault lies with the model or its key. */
  remedy?: Remedy | null;
  /** The oldest question that awaits an answer. */
  question?: string;
}

export interface ModelInfo {
  model: string;
  isEmbedded: boolean;
  /** Whether the server has the extra `local`. */
  isInstalled: boolean;
  /** What starts `slice mcp`, if the server has that extra. */
  mcpCommand?: string[] | null;
}

/** What the user may want to change. It becomes a button. */
export type Remedy = "key" | "model";

export interface Failure {
  message: string;
  remedy: Remedy | null;
}

export interface Diff {
  name: string;
  before: string;
  after: string;
}

export interface Question {
  message: string;
  answers: string[];
  /** Given for a question of consent, which is asked in a dialog. */
  detail: string | null;
  diff: Diff | null;
  remedy: Remedy | null;
}

export const statusNotification = new NotificationType<Status>("slice/status");
export const failureNotification = new NotificationType<Failure>("slice/failure");
export const keysNotification = new NotificationType<{ keys: string }>("slice/keys");
export const modelInfoRequest = new RequestType<object, ModelInfo, void>("slice/modelInfo");
export const askRequest = new RequestType<Question, string | null, void>("slice/ask");
export const completeRequest = new RequestType<Prompt, Completion, void>("slice/complete");
