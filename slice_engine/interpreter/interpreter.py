"""The interpreter, put together from its parts."""

import ast
from collections.abc import Sequence

from slice_engine.interpreter import attributes, calls, expressions, modules, statements
from slice_engine.interpreter.machine import Frame, Machine
from slice_engine.interpreter.values import MISSING, Arguments, Module, Value
from slice_engine.workspace.file import File


class Interpreter(Machine):
    def evaluate(self, node: ast.expr, frame: Frame) -> Value:
        return expressions.evaluate(self, node, frame)

    def execute(self, body: Sequence[ast.stmt], frame: Frame) -> bool:
        return statements.execute(self, body, frame)

    def call(self, callee: Value, arguments: Arguments) -> Value:
        return calls.call(self, callee, arguments)

    def attribute(self, owner: Value, name: str, default: Value = ...) -> Value:
        value = attributes.get(self, owner, name)
        if value is not MISSING:
            return value
        return self.fail(AttributeError(name)) if default is ... else default

    def set_attribute(self, owner: Value, name: str, value: Value, is_plain: bool = False) -> None:
        (attributes.store if is_plain else attributes.set_to)(self, owner, name, value)

    def exported(self, module: Module, name: str) -> Value:
        return modules.exported(self, module, name)

    def imported(self, file: File, dotted: str) -> Module:
        return modules.imported(self, file, dotted)

    def fresh(self) -> Machine:
        return Interpreter(self.workspace)
