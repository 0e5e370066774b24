"""The one maker of inputs: for trying guards, for contract tests, for `probe` and for ranking.

A type gives `Values` (annotations, libraries, classes). `Parameters` finds each parameter's type,
and its `EdgeSearch` finds the values at a condition's edge. An `Exploration` combines those with the
calls of the examples and of the project (examples, usages), and with variations of them. `Inputs`
does all this for one function. Only `observe` runs the user's code.
"""
