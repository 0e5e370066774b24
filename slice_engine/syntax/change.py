"""A change to one function. It can still be applied after the rest of the module is edited."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from slice_engine.base.errors import SliceError
from slice_engine.syntax.function import Function
from slice_engine.syntax.imports import Import, Namespace, definition_edits, import_edits
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import bound_names, parse
from slice_engine.syntax.text import Edit, apply_edits, smallest_edit


@dataclass(frozen=True)
class Change:
    qualified_name: str
    before: str
    after: str
    imports: tuple[Import, ...] = ()
    occurrence: int = 0
    """Tells apart functions of one name and text, as in the branches of an `if`."""
    definitions: tuple[str, ...] = ()
    """New statements for the module, which go just above the function or its class."""

    @classmethod
    def of(
        cls, module: Module, function: Function, after: str, imports: Iterable[Import] = ()
    ) -> "Change":
        copies = _named(module, function.qualified_name, function.text)
        return cls(
            function.qualified_name, function.text, after, tuple(imports), copies.index(function)
        )

    def then(self, later: "Change") -> "Change":
        imports, definitions = self.imports + later.imports, self.definitions + later.definitions
        return replace(self, after=later.after, imports=imports, definitions=definitions)

    def find(self, module: Module) -> Function:
        """Return the function in a later version of its module. Raise if it was edited or removed."""
        copies = _named(module, self.qualified_name, self.before)
        if self.occurrence < len(copies):
            return copies[self.occurrence]
        happened = "edited" if module.named(self.qualified_name) else "removed or renamed"
        raise SliceError(f"{self.qualified_name} was {happened} meanwhile, so nothing was applied")

    def edits(self, module: Module) -> list[Edit]:
        function = self.find(module)
        namespace = Namespace(module, function)
        for item in self.imports:
            if item.binding not in namespace.locals and not namespace.can_add(item):
                raise SliceError(
                    f"the name {item.binding} was taken meanwhile, so nothing was applied"
                )
        for name in bound_names(*parse("\n".join(self.definitions)).body) & module.bindings.keys():
            raise SliceError(f"the name {name} was taken meanwhile, so nothing was applied")
        missing = [item for item in self.imports if not namespace.has(item)]
        after = self.after.rstrip("\r\n") + function.text[len(function.text.rstrip("\r\n")) :]
        return [
            *import_edits(module, missing, function.span.start),
            *definition_edits(module, self.definitions, function),
            smallest_edit(function.text, after, function.span.start),
        ]

    def applied(self, module: Module) -> tuple[Module, Function]:
        """Return the changed module, and the changed function in it."""
        index = module.functions.index(self.find(module))
        changed = Module(apply_edits(module.text, self.edits(module)), module.path, module)
        function = changed.functions[index] if index < len(changed.functions) else None
        if not (function and function.block.is_intact) or len(changed.broken) > len(module.broken):
            raise SliceError("the new code does not parse in its place, so nothing was applied")
        return changed, function


def _named(module: Module, qualified_name: str, text: str) -> list[Function]:
    # Typing below the last function of a file gives that function a final line break.
    return [
        function
        for function in module.named(qualified_name)
        if function.block.is_intact and function.text.rstrip("\r\n") == text.rstrip("\r\n")
    ]
