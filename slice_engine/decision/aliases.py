"""See through an annotation that names a type alias, such as `Mode = Literal["r", "w"]`."""

from collections.abc import Iterator

from msgspec.structs import replace

from slice_engine.decision.binding import Frame
from slice_engine.readers.annotations import ALIAS, Declaration, read_alias
from slice_engine.readers.code import formulas as f
from slice_engine.syntax.terms import code_of
from slice_engine.workspace.meanings import Expression


def spelled_out(declaration: Declaration, frame: Frame) -> Iterator[Declaration]:
    """Yield the declaration itself, or those of the alias that it names. A class gives none."""
    parts = f.parts_of(declaration.test)
    if not (
        use := next((it for it in parts if type(it) is f.Apply and it.operator == ALIAS), None)
    ):
        yield declaration
        return
    subject, name, *replaced = use.operands
    if type(name) is not f.Mention or frame.is_from_a_library(name.term):
        return  # To look would mean reading a library for each class of it that is named.
    if isinstance(alias := frame.workspace.resolver.meaning(frame.file, name.term), Expression):
        home = Frame(frame.workspace, alias.file)
        for test in read_alias(code_of(alias.term), subject, replaced):
            if not any(f.is_applied(it, ALIAS) for it in f.parts_of(test)):
                yield replace(declaration, test=f.replaced(declaration.test, use, home.bound(test)))
