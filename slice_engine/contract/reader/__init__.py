"""The rule reader: a small compositional grammar from sentences to typed conditions.

`tokens` splits a sentence. `grammar` matches the phrase tables (`values`, `predicates`,
`subjects`, `clauses`, `korean`). `scan` finds the clauses within a sentence, `restraint` says
where they may stand, `meaning` turns them into conditions and `allowances` takes some back.
"""
