"""The rule reader: a small compositional grammar from sentences to typed conditions.

`rules` is the way in. `tokens` splits a sentence, and `grammar` matches the phrase tables:
`values`, `bounds`, `characters`, `predicates`, `subjects`, `clauses` and `korean`. `scan` finds the
clauses within a sentence, and `restraint` says where they may stand. `meaning` and `normalise` turn
them into conditions, and `allowances` takes some of those back.
"""
