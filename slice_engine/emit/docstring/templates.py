"""Keep new text from being taken for a placeholder, where a docstring may be a template."""

import re

# For `%`, `str.format` and `string.Template`: the special characters, and a placeholder.
_SYNTAXES = {"%": r"%\(\w+\)|%[sd]", "{}": r"\{[\w.!:\[\]]*\}|\{\{", "$": r"\$\{?[A-Za-z_]"}


def may_break_template(addition: str, docstring: str, module_text: str) -> bool:
    """Any docstring may be a template in a module that mentions `__doc__`."""
    return any(
        "__doc__" in module_text or re.search(placeholder, docstring)
        for special, placeholder in _SYNTAXES.items()
        if not set(special).isdisjoint(addition)
    )
