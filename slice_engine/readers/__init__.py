"""Each reader turns one source of a contract into conditions."""
