"""Guard a function for a given predicate, whatever the docstring reader makes of any wording."""

from types import SimpleNamespace

from slice_engine.actions.guard.screen import screened_guards
from slice_engine.base.settings import Settings
from slice_engine.contract.conditions import About
from slice_engine.contract.facts import gather_facts
from slice_engine.contract.normalise import to_conditions
from slice_engine.contract.shapes import shared_dimensions
from slice_engine.emit.insertion import insert_guards
from slice_engine.syntax.module import Module
from slice_engine.syntax.text import Span


def contract_for(predicate, parameters="x", label="", body="pass", above="", path=None):
    """Return a module, its function `f`, and its facts and conditions, with `predicate` on `x`."""
    text = f'{above}\ndef f({parameters}):\n    """Do it."""\n    {body}\n'
    module = Module(text, path)
    function = module.find("f")
    facts = gather_facts(function.signature_with_uses, {"x": label}, [])
    conditions = to_conditions(About("x", predicate), Span(0, 1), facts)
    conditions += shared_dimensions(conditions, facts)
    return module, function, SimpleNamespace(facts=facts, conditions=conditions, examples=())


def guard_for(predicate, *arguments, style=None, **options):
    """Return the guarded text, and the reasons for each guard that was not written."""
    module, function, spec = contract_for(predicate, *arguments, **options)
    guards, dropped = screened_guards(
        spec.conditions, spec, module, function, Settings(style=style), may_run=False
    )
    guarded, _ = insert_guards(guards, module, function).applied(module)
    return guarded.text, [item.reason for item in dropped]
