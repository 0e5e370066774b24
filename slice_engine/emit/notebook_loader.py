"""Let a test module reach the functions of a notebook, which no `import` can."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from slice_engine.base.settings import find_project_file

LOADER_IMPORTS = ("ast", "json", "pathlib", "re", "sys", "types")
_LOADER = '''
def _notebook(file, *names):
    """Run the statements of a notebook that those names need, and none of its other work."""
    folders = pathlib.Path(__file__).resolve().parents
    path = next(folder / file for folder in folders if (folder / file).exists())
    cells = [cell for cell in json.loads(path.read_bytes())["cells"] if cell["cell_type"] == "code"]
    statements = [node for cell in cells for node in _statements("".join(cell["source"]))]
    wanted, chosen = {"*", "annotations", *names}, []
    while chosen != (more := [node for node in statements if _defined(node) & wanted]):
        chosen = more
        wanted = wanted.union(*map(_needed, chosen))
    module = sys.modules[path.name] = types.ModuleType(path.name)
    chosen.sort(key=lambda node: getattr(node, "module", "") != "__future__")
    exec(compile(ast.Module(chosen, []), f"<{path.name}>", "exec"), vars(module))
    return module


def _statements(cell):
    for source in (cell, re.sub(r"(?m)^([ \\t]*)(?:\\w+ *= *)?[%!](?:.*\\\\\\n)*.*", r"\\1pass", cell)):
        try:
            return ast.parse(source).body
        except SyntaxError:
            continue
    return []


def _defined(node):
    if isinstance(node, ast.alias):
        return {node.asname or node.name.partition(".")[0]}
    if hasattr(node, "decorator_list"):
        return {node.name}
    if isinstance(getattr(node, "ctx", None), ast.Store):
        return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
    return {name for child in ast.iter_child_nodes(node) for name in _defined(child)}


def _needed(node):
    if isinstance(node, ast.Name):
        return {node.id}
    names = {name for child in ast.iter_child_nodes(node) for name in _needed(child)}
    if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
        names -= {part.arg for part in ast.walk(node.args) if isinstance(part, ast.arg)}
        stored = (part for part in ast.walk(node) if isinstance(part, ast.Name))
        names -= {part.id for part in stored if isinstance(part.ctx, ast.Store)}
    return names
'''


def loading_lines(wanted: Mapping[str, Mapping[str, str]]) -> Iterator[str]:
    """`wanted` holds, for each notebook's path, its names with their aliases in the test module."""
    if wanted:
        yield _LOADER
    for path, aliases in wanted.items():
        arguments = [_from_above(Path(path).absolute()), *aliases]
        yield f"_loaded = _notebook({', '.join(map(repr, arguments))})"
        yield from (f"{alias} = _loaded.{name}" for name, alias in aliases.items())


def _from_above(path: Path) -> str:
    """Return the path from a folder that the test module will be in or below."""
    project = find_project_file(path)
    root = project.parent if project else Path.cwd()
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()
