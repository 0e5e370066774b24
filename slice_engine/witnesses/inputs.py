"""One function's inputs, and the code that calls it with them."""

import ast
from collections.abc import Iterator, Sequence
from functools import cached_property

from slice_engine.contract.conditions import Condition
from slice_engine.contract.evaluate import Arguments
from slice_engine.readers.docstring.specification import specify
from slice_engine.syntax.function import Function
from slice_engine.syntax.imports import imports_in
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import last_name, names_in, try_parse, walk
from slice_engine.syntax.signature import Signature
from slice_engine.witnesses import values as v
from slice_engine.witnesses.calls import argument_list, static_callee
from slice_engine.witnesses.classes import ModuleTypes, home_of, module_at
from slice_engine.witnesses.parameters import Parameters
from slice_engine.witnesses.values import Refer, Values


class Inputs(Parameters):
    def __init__(
        self, module: Module, function: Function, conditions: Sequence[Condition] | None = None
    ) -> None:
        """`conditions` replace those of the docstring."""
        self.module, self.function, self.home = module, function, home_of(module)
        spec, (declaring, signature) = specify(function), _declaration(module, function)
        conditions = spec.conditions if conditions is None else conditions
        super().__init__(signature, spec, conditions, ModuleTypes(declaring))

    @property
    def can_make_valid_calls(self) -> bool:
        """Whether the function is in reach, and needs no made-up path, frame or the like."""
        needed = (self.values[name] for name in self.required)
        is_reachable = not self.function.is_method or all(s.is_class for s in self.function.scopes)
        return is_reachable and not any(own.speller and not own.ordinary for own in needed)

    def call(self, codes: dict[str, str], refer: Refer) -> str:
        signature, holder = self.function.signature, self.holder(refer)
        callee = holder if static_callee(self.function) else f"{holder}.{signature.name}"
        arguments = argument_list(signature, codes)
        return f"{callee} = {arguments}" if signature.is_setter else f"{callee}({arguments})"

    def holder(self, refer: Refer) -> str:
        """Spell the function, or else the instance that it is a method of."""
        if name := static_callee(self.function):
            return refer(self.home, name)
        return self._receiver.code(self._receiver.seed, refer)

    def local_call(self, arguments: Arguments) -> str:
        """Spell a call that is to run within the function's module."""
        return self.call(self.codes(arguments, self.refer_locally), self.refer_locally)

    def refer_locally(self, origin: str, name: str) -> str:
        if origin == self.home:
            return name
        for _, statement in self.module.imports:
            for item in imports_in(statement):
                if item.module == origin and item.name in (name, None):
                    return item.binding if item.name else f"{item.alias or origin}.{name}"
        return f"__import__('importlib').import_module({origin!r}).{name}"

    @cached_property
    def _receiver(self) -> Values:
        owner = self.function.qualified_name.rpartition(".")[0]
        shown = next(_constructions_in_examples(self.function), None)
        made = v.NOTHING if shown else ModuleTypes(self.module).of_code(owner)
        as_written = Values(speller=lambda _, refer: refer(self.home, shown or f"{owner}()"))
        return made if made.speller else as_written


def _constructions_in_examples(method: Function) -> Iterator[str]:
    """Yield the calls of the method's class that need nothing else from the examples."""
    trees = (try_parse(example.snippet.source) for example in specify(method).examples)
    for node in (node for tree in trees if tree for node in walk(tree)):
        is_construction = isinstance(node, ast.Call) and last_name(node) == method.scopes[-1].name
        if is_construction and names_in(node) == {method.scopes[0].name}:
            yield ast.unparse(node)


def _declaration(module: Module, function: Function) -> tuple[Module, Signature]:
    """Return the signature as a stub file declares it, if that is where its types are."""
    signature = function.signature
    is_untyped = not any(parameter.annotation for parameter in signature.parameters)
    if is_untyped and module.path and (stub := module_at(module.path.with_suffix(".pyi"))):
        match stub.named(function.qualified_name):
            case [only] if only.signature.names == signature.names:
                return stub, only.signature
    return module, signature
