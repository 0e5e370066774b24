"""`slice tests`: a pytest module that tries each condition from both sides."""
