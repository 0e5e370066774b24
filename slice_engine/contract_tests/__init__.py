"""`slice tests`: a pytest module that probes each condition from both sides."""
