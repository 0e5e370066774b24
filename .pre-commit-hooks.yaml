- id: slice-check
  name: slice check
  description: Report where code and its docstring's contract disagree.
  entry: slice check
  language: python
  types_or: [python, jupyter]
  verbose: true # Otherwise a pass would hide which imports were not found.
  require_serial: true # It spreads over the cores by itself.
