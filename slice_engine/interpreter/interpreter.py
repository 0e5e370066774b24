"""The interpreter, put together from its parts."""

from slice_engine.interpreter import attributes, calls, expressions, modules, statements
from slice_engine.interpreter.machine import Machine
from slice_engine.interpreter.values import MISSING, Value


class Interpreter(Machine):
    evaluate = expressions.evaluate
    execute = statements.execute
    call = calls.call
    exported = modules.exported
    imported = modules.imported

    def attribute(self, owner: Value, name: str, default: Value = ...) -> Value:
        value = attributes.get(self, owner, name)
        if value is not MISSING:
            return value
        return self.fail(AttributeError(name)) if default is ... else default

    def set_attribute(self, owner: Value, name: str, value: Value, is_plain: bool = False) -> None:
        (attributes.store if is_plain else attributes.set_to)(self, owner, name, value)

    def fresh(self) -> Machine:
        return Interpreter(self.workspace)
