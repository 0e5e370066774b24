/** A prompt for one of the editor's models, and what comes back. */

export interface Turn {
  role: "system" | "user" | "assistant";
  content: string;
}

export interface Prompt {
  /** `vendor/id`, as in the setting `slice.editorModel`. */
  model: string;
  messages: Turn[];
  temperature: number;
}

/** `code` is `NoPermissions`, `NotFound` or `Blocked` where the editor knows the cause. */
export type Completion = { text: string } | { code: string; message: string };

export function modelKey({ vendor, id }: { vendor: string; id: string }): string {
  return `${vendor}/${id}`;
}

/** An id may hold slashes of its own, as OpenRouter's do. */
export function modelSelector(key: string): { vendor: string; id: string } {
  const [vendor = "", ...id] = key.split("/");
  return { vendor, id: id.join("/") };
}

/** The editor has no system role, and some providers refuse two turns in a row from the user. */
export function withoutSystemRole(turns: Turn[]): Turn[] {
  const joined: Turn[] = [];
  for (const turn of turns) {
    const role = turn.role === "system" ? "user" : turn.role;
    const last = joined.at(-1);
    if (last?.role === role) last.content += `\n\n${turn.content}`;
    else joined.push({ role, content: turn.content });
  }
  return joined;
}
