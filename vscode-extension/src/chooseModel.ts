/** The "Choose Model" command. */

import {
  ConfigurationTarget,
  lm,
  type QuickPickItem,
  QuickPickItemKind,
  window,
  workspace,
} from "vscode";
import { modelKey } from "./completion";
import type { Connection } from "./connection";
import { type LocalServer, servedModels } from "./localServers";
import { shownAddress } from "./wording";

/** Each is a setting, and an absent value clears it. */
interface Choice {
  editorModel?: string;
  baseUrl?: string;
  model?: string;
  useEnvironment?: boolean;
}

interface Source extends QuickPickItem {
  choose?: (current: Choice) => Choice | Promise<Choice | undefined>;
}

/** Other windows see each write. In this order, they use only the old server or the new one. */
const SETTINGS = ["useEnvironment", "baseUrl", "model", "editorModel"] as const;

const OTHERS: Source[] = [
  {
    label: "The default model",
    detail: "Downloaded once, and run on this machine",
    choose: () => ({}),
  },
  {
    label: "Another model on this machine…",
    detail: "A Hugging Face id, or a folder",
    choose: askForLocalModel,
  },
  {
    label: "A model server…",
    detail: "vLLM, OpenAI or any compatible API. It will see your code.",
    choose: askForServer,
  },
];

export async function chooseModel(connection: Connection): Promise<void> {
  const settings = workspace.getConfiguration("slice");
  const source = await window.showQuickPick(sources(settings.get("localServers", [])), {
    title: "Which model writes the bodies?",
    matchOnDescription: true,
  });
  const current = {
    model: settings.get<string>("model"),
    baseUrl: settings.get<string>("baseUrl"),
  };
  const choice = await source?.choose?.(current);
  if (!choice) return;
  const values = { useEnvironment: false, ...choice };
  await connection.changeSettings(async () => {
    for (const key of SETTINGS) await settings.update(key, values[key], ConfigurationTarget.Global);
  });
}

async function sources(localServers: LocalServer[]): Promise<Source[]> {
  const [own, running] = await Promise.all([editorSources(), runningSources(localServers)]);
  return [
    ...section("from VS Code", own),
    ...section("running on this machine", running),
    ...section("others", [...OTHERS, ...environmentSources()]),
  ];
}

function section(label: string, members: Source[]): Source[] {
  return members.length ? [{ label, kind: QuickPickItemKind.Separator }, ...members] : [];
}

async function editorSources(): Promise<Source[]> {
  // A provider that fails must not take the other choices with it.
  const models = await lm.selectChatModels().then(undefined, () => []);
  return models.map((model) => ({
    label: model.name,
    description: model.vendor,
    choose: () => ({ editorModel: modelKey(model) }),
  }));
}

async function runningSources(localServers: LocalServer[]): Promise<Source[]> {
  return (await servedModels(localServers)).map(({ server, baseUrl, model }) => ({
    label: model,
    description: server,
    choose: () => ({ baseUrl, model }),
  }));
}

function environmentSources(): Source[] {
  const { SLICE_MODEL: model, SLICE_BASE_URL: address } = process.env;
  const detail = [model, address && shownAddress(address)].filter(Boolean).join(" at ");
  const choose = () => ({ useEnvironment: undefined });
  return detail ? [{ label: "The one that the environment names", detail, choose }] : [];
}

async function askForLocalModel(current: Choice): Promise<Choice | undefined> {
  const model = await window.showInputBox({
    title: "Hugging Face id or folder",
    value: current.baseUrl ? "" : current.model,
    placeHolder: "publisher/model",
    ignoreFocusOut: true,
  });
  return model?.trim() ? { model: model.trim() } : undefined;
}

async function askForServer(current: Choice): Promise<Choice | undefined> {
  const baseUrl = await window.showInputBox({
    title: "Address of the server",
    value: current.baseUrl,
    placeHolder: "https://api.openai.com/v1",
    ignoreFocusOut: true,
    validateInput: (text) =>
      /^https?:\/\/\S+$/.test(text.trim()) ? undefined : "Begin with http:// or https://.",
  });
  if (!baseUrl) return undefined;
  const model = await window.showInputBox({
    title: "Name of the model",
    prompt: "Leave this empty if the server has only one.",
    value: current.baseUrl === baseUrl.trim() ? current.model : "",
    ignoreFocusOut: true,
  });
  if (model === undefined) return undefined;
  return { baseUrl: baseUrl.trim(), model: model.trim() || undefined };
}
