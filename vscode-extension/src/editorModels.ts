/** The editor's own models: Copilot's, and those of any provider that the user has added. */

import { type CancellationToken, LanguageModelChatMessage, LanguageModelError, lm } from "vscode";
import { type Completion, modelSelector, type Prompt, withoutSystemRole } from "./completion";

const JUSTIFICATION =
  "Slice sends a function's signature and docstring, and the code around it, to have its body written.";

export async function complete(prompt: Prompt, token: CancellationToken): Promise<Completion> {
  try {
    const [model] = await lm.selectChatModels(modelSelector(prompt.model));
    if (!model) throw LanguageModelError.NotFound();
    const messages = withoutSystemRole(prompt.messages).map(({ role, content }) =>
      role === "assistant"
        ? LanguageModelChatMessage.Assistant(content)
        : LanguageModelChatMessage.User(content),
    );
    const modelOptions = { temperature: prompt.temperature };
    const options = { justification: JUSTIFICATION, modelOptions };
    const response = await model.sendRequest(messages, options, token);
    let text = "";
    for await (const fragment of response.text) text += fragment;
    return { text };
  } catch (error) {
    return {
      code: error instanceof LanguageModelError ? error.code : "Unknown",
      message: error instanceof Error ? error.message : String(error),
    };
  }
}
