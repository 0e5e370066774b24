"""The language server. Its public interface is the `slice-lsp` command and the protocol."""

__all__: list[str] = []
