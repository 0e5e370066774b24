"""Random programs, and the promise that the interpreter makes about them."""

import itertools
import textwrap

from tests.interpreter.support import UNKNOWN, executed, interpreted

PRELUDE = """\
import contextlib, functools

TABLE = {0: 1, 1: 0, 2: 2}

class Box:
    limit = 2
    def __init__(self, n):
        self.n, self.log = n, []
    def put(self, n):
        if n > self.limit:
            raise OverflowError("full")
        self.n = n
        self.log.append(n)
        return self
    @property
    def twice(self):
        return 2 * self.n

class Quiet:
    def __enter__(self):
        return self
    def __exit__(self, kind, *rest):
        return kind is ValueError

def or_zero(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        try:
            return function(*args, **kwargs)
        except ValueError:
            return 0
    return wrapper

def need(n, least=1):
    if n < least:
        raise ValueError("small")
    return n

def grow(items, n):
    if len(items) > 30:  # Or a loop over the same list would never end.
        raise OverflowError("long")
    items.append(n)
    return len(items)
"""
NUMBERS = """
    a | b | c | 0 | 1 | 2 | -1 | len(xs) | box.n | box.twice | len(box.log) | d.get({n}, 3) | xs[-1]
    | TABLE[{n}] | ({n} + {n}) | ({n} - 1) | ({n} // {n}) | need({n}) | need({n}, least={n})
    | or_zero(need)({n}) | grow(xs, {n}) | grow(ys, 1) | max({n}, {n}) | ({n} if {t} else {n})
    | ({n} or {n}) | sum(x for x in xs if {t}) | len([need(x) for x in ys]) | (c := {n})
    | (lambda: a)() | bump() | box.put({n}).n | next(iter(xs), 0) | need(**dict(n={n}))
"""
TESTS = """
    {n} < {n} | {n} == {n} | {n} in xs | {n} not in d | xs | not {t} | ({t} and {t}) | ({t} or {t})
    | {n} | 0 <= {n} < 2 | a > 0 | b > 0 | a == 1 | xs is ys | any(x > {n} for x in xs) | xs == ys
"""
SIMPLE = """
    a = {n} | b = {n} | c += {n} | a, b = b, {n} | xs.append({n}) | ys = xs | ys = [{n}] | xs += [1]
    | xs = xs if {t} else ys | d[{n}] = {n} | d.pop({n}, 0) | box.n = {n} | box = Box({n}) | {n}
    | ys = box.log | xs.clear() | d.setdefault(1, {n}) | assert {t} | return {n} | return xs, box.n
    | raise ValueError("no") | raise KeyError | xs.pop() | other = box | other.put({n})
"""
COMPOUND = [
    "if {t}:\n{b}",
    "if {t}:\n{b}\nelse:\n{b}",
    "if {t}:\n{b}\nelif {t}:\n{b}",
    "for c in range({n} % 4):\n{l}",
    "for c in [{n}, {n}]:\n{l}\nelse:\n{b}",
    "for _ in list(xs)[:3]:\n{l}",
    "while fuel and {t}:\n    fuel.pop()\n{l}",
    "try:\n{b}\nexcept ValueError:\n{b}",
    "try:\n{b}\nexcept (KeyError, IndexError):\n{b}\nexcept AssertionError:\n    raise\nelse:\n{b}",
    "try:\n{b}\nfinally:\n{b}",
    "with Quiet():\n{b}",
    "with contextlib.suppress(LookupError):\n{b}",
    "match {n}:\n    case 0 | 1:\n        a = 2\n    case 2 if {t}:\n        return 9",
]
OPENING = """\
c, xs, ys, d, box, fuel = 0, [1], [], {1: 1}, Box(1), [0, 0, 0]
other = Box(0)
def bump():
    nonlocal b
    b += 1
    return b
"""
INPUTS = (-1, 0, 1, 2, 3)


def program(random):
    def expand(template, depth, is_in_loop=False):
        class Holes(dict):
            def __missing__(self, hole):
                if hole in "bl":
                    return textwrap.indent(block(depth - 1, is_in_loop or hole == "l"), "    ")
                options = [text.strip() for text in (NUMBERS if hole == "n" else TESTS).split("|")]
                is_leaf = depth <= 0 or random.random() < 0.5
                leaves = [text for text in options if "{" not in text and ":=" not in text]
                return expand(random.choice(leaves if is_leaf else options), min(depth - 1, 1))

        return template.format_map(Holes())

    def block(depth, is_in_loop):
        simple = [text.strip() for text in SIMPLE.split("|")] + [
            "break",
            "continue",
        ] * 2 * is_in_loop
        chosen = (
            random.choice(COMPOUND if depth > 0 and random.random() < 0.45 else simple)
            for _ in range(random.randint(1, 2 + depth))
        )
        return "\n".join(expand(template, max(depth, 1), is_in_loop) for template in chosen)

    body = f"{OPENING}{block(2, False)}\n{expand('assert {t}', 1)}\nreturn a, b, c, xs, box.n"
    return f"{PRELUDE}\ndef main(a, b):\n{textwrap.indent(body, '    ')}\n"


def check_program(random):
    """Hold the interpreter to Python on one program. Return its verdicts."""
    source, verdicts = program(random), []
    try:
        compile(source, "program", "exec")
    except SyntaxError:  # Such as `:=` in what a comprehension runs over.
        return verdicts
    a, b = random.choice(INPUTS), random.choice(INPUTS)
    for arguments in ((a, b), (a, UNKNOWN), (UNKNOWN, b), (UNKNOWN, UNKNOWN)):
        verdicts.append(verdict := interpreted(source, *arguments))
        columns = (INPUTS if value is UNKNOWN else [value] for value in arguments)
        for values in itertools.product(*columns):
            real = executed(source, *values)
            story = f"{source[len(PRELUDE) :]}{arguments}: {verdict}, but {values}: {real}"
            assert verdict.kind in (real.kind, "may return"), story
            if real.kind == "returns" and verdict.detail is not UNKNOWN:
                assert verdict.detail == real.detail, story
    return verdicts
