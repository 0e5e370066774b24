"""What a docstring says of the result, as conditions on a parameter that stands for it."""
