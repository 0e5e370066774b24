"""The rule reader, which turns whole sentences into conditions. Start at `reading`.

1. `cues` skips the text that cannot hold a rule, and `tokens` splits the rest.
2. `structure` parses a sentence into phrases of the tables in `forms`, using `parser`.
3. As a phrase matches, `scope` resolves its references, `meaning` joins its predicate to its
   subject, and `constraints` grades the result. `sentence` turns the constraints into conditions.
4. `exemptions` checks each condition against the rest of the docstring.
5. `unread` reports what sounded like a rule and could not be read.
"""
