"""The rule reader: from whole sentences to typed conditions.

`reading` is the way in. `tokens` splits a sentence, and `roles` gives each token a role, or fails.
A role is a phrase of the tables in `forms`, which `matching` matches. `scope` says what words refer
to, `meaning` joins a predicate to its subject, and `claims` grades the result. `provisions` then
weighs each condition against the rest of the docstring, and `unread` reports what was left.
"""
