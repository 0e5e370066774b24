"""The files of a project and of its environment, and what each may know of the others."""
