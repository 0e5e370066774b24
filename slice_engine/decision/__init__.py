"""The questions that are put to the interpreter, and what follows from the answers."""
