"""Which functions to probe, or to offer for it. This is quick, and imports no sandbox."""

from slice_engine.interpreter.pytest_rules import TEST_FILE
from slice_engine.readers.docstring.specification import specify
from slice_engine.syntax.function import BUILDERS, Function
from slice_engine.syntax.module import Module


def probeable(module: Module) -> list[Function]:
    """Return the documented public functions. A private one may rely on its callers' checks."""
    if module.path and TEST_FILE.fullmatch(module.path.stem):
        return []
    return [
        function
        for function in module.documented
        if function.is_public and _has_inputs(function) and not function.is_declaration
    ]


def _has_inputs(function: Function) -> bool:
    """A method's instance is an input too."""
    signature = function.signature
    has_instance = signature.receiver == "self" and function.name not in BUILDERS
    return bool(signature.parameters) or has_instance


def is_worth_offering(function: Function) -> bool:
    """Whether it has a body, and a type for each argument that it needs."""
    parameters = function.signature.parameters
    if function.is_stub or function.is_declaration or not (parameters and function.block.is_intact):
        return False
    required = [own for own in parameters if own.default is None] or parameters[:1]
    return all(scope.is_class for scope in function.scopes) and all(
        own.annotation or own.name in specify(function).document.labels for own in required
    )
