/** Tints contract-only sentences. VS Code draws a hint as three dots, which hide its extent. */

import {
  type DecorationOptions,
  type Diagnostic,
  Disposable,
  languages,
  MarkdownString,
  ThemeColor,
  window,
} from "vscode";

export function markContracts(): Disposable {
  const tint = window.createTextEditorDecorationType({
    backgroundColor: new ThemeColor("slice.contractBackground"),
    borderRadius: "3px",
  });
  const update = () => {
    for (const editor of window.visibleTextEditors) {
      if (editor.document.languageId !== "python") continue;
      const found = languages.getDiagnostics(editor.document.uri).filter(isContractOnly);
      editor.setDecorations(tint, found.map(toDecoration));
    }
  };
  return Disposable.from(
    tint,
    languages.onDidChangeDiagnostics(update),
    window.onDidChangeVisibleTextEditors(update),
  );
}

/** The hint's own message shows only over its dots. */
function toDecoration({ range, message }: Diagnostic): DecorationOptions {
  return { range, hoverMessage: new MarkdownString().appendText(message) };
}

function isContractOnly({ source, code }: Diagnostic): boolean {
  return source === "slice" && (typeof code === "object" ? code.value : code) === "contract-only";
}
