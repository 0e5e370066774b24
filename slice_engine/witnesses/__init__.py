"""The one maker of inputs: for trying guards, for contract tests, for `probe` and for ranking.

`Inputs` knows a function's types and spells its calls. Three searches choose the values: `search`
finds each condition's edges, `variety` varies the examples, and `exploration` goes through the
values of the documented types. Only `observe` runs the user's code.
"""
