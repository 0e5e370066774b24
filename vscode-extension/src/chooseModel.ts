/** The "Choose Model" command. */

import { ConfigurationTarget, type QuickPickItem, window, workspace } from "vscode";

/** An absent value clears its setting. */
interface Choice {
  model?: string;
  baseUrl?: string;
}

interface Source extends QuickPickItem {
  ask: (current: Choice) => Promise<Choice | undefined>;
}

const SOURCES: Source[] = [
  {
    label: "The default model",
    detail: "Downloaded once, and run on this machine",
    ask: () => Promise.resolve({}),
  },
  {
    label: "Another model on this machine…",
    detail: "A Hugging Face id, or a folder",
    ask: askForLocalModel,
  },
  {
    label: "A model server…",
    detail: "Ollama, llama-server, vLLM, OpenAI or any compatible API. It will see your code.",
    ask: askForServer,
  },
];

export async function chooseModel(): Promise<void> {
  const settings = workspace.getConfiguration("slice");
  const current: Choice = { model: settings.get("model"), baseUrl: settings.get("baseUrl") };
  const source = await window.showQuickPick(SOURCES, { title: "Which model writes the bodies?" });
  const choice = await source?.ask(current);
  if (!choice) return;
  await settings.update("baseUrl", choice.baseUrl, ConfigurationTarget.Global);
  await settings.update("model", choice.model, ConfigurationTarget.Global);
}

async function askForLocalModel(current: Choice): Promise<Choice | undefined> {
  const model = await window.showInputBox({
    title: "Hugging Face id or folder",
    value: current.baseUrl ? "" : current.model,
    placeHolder: "Qwen/Qwen2.5-Coder-1.5B-Instruct",
    ignoreFocusOut: true,
  });
  return model?.trim() ? { model: model.trim() } : undefined;
}

async function askForServer(current: Choice): Promise<Choice | undefined> {
  const baseUrl = await window.showInputBox({
    title: "Address of the server",
    value: current.baseUrl,
    placeHolder: "http://localhost:11434/v1",
    ignoreFocusOut: true,
    validateInput: (text) =>
      /^https?:\/\/\S+$/.test(text.trim()) ? undefined : "Begin with http:// or https://.",
  });
  if (!baseUrl) return undefined;
  const model = await window.showInputBox({
    title: "Name of the model",
    prompt: "Leave this empty if the server has only one.",
    value: current.baseUrl ? current.model : "",
    ignoreFocusOut: true,
  });
  if (model === undefined) return undefined;
  return { baseUrl: baseUrl.trim(), model: model.trim() || undefined };
}
