"""The parts of a sentence that cannot change what it demands.

"TCP port" before "(1-65535)" only names the parameter, in words that no table could list. But
English limits and hedges with a small, closed set of words, so a phrase without them is harmless.
"""

import re

from slice_engine.contract.kinds import Kind
from slice_engine.readers.docstring.rules.forms.values import SPELLED_NUMBERS
from slice_engine.readers.docstring.rules.grammar import Tables
from slice_engine.readers.docstring.rules.scope import TextScope
from slice_engine.readers.docstring.rules.tokens import Token

# Articles, pronouns, plain prepositions and auxiliaries.
LINKS = frozenset(
    "a the this that these those each every all both its their our your it they them we you which "
    "who whose what how where whether of for per to in into on onto from at by with within between "
    "along across over under above below about around through as and is are be been being was were "
    "has have do does will there many much some any up out off down than after before against 's "
    "- / * + _ . % #".split()
)
# Negation, alternatives, degree, frequency and possibility.
_QUALIFIERS = frozenset(
    "or nor not no non never without either neither also too very most more less least several few "
    "other such often always sometimes perhaps maybe even still just rather instead like etc e.g. "
    "i.e. can may might would so because since".split()
)
# What makes one part of a sentence depend on another.
_LIMITERS = frozenset(
    "if when whenever unless until except otherwise else only but then while once although though "
    "whereas provided given assuming depending using excluding barring aside apart during".split()
)
# What shows that a figure is advice or an example.
_HEDGES = frozenset(
    "best better good well reasonable sensible recommended recommend suggested typical typically usual "
    "usually common commonly often ideal ideally preferably normally generally mostly roughly "
    "approximately optimal e.g. example such like etc".split()
)
# What may limit the clause before it to some cases, or offer a way round it.
_WAYS_ROUND = "or for in on with as either also can may might negative empty none mode case"
_NARROWING = {*_LIMITERS, *_HEDGES, *_WAYS_ROUND.split()}
_MODALS = frozenset("must should shall cannot".split())
# What may offer another kind of value, even in words that only say what a parameter is for.
_EXCUSING = {*_HEDGES, *_MODALS, *"or either also if unless except otherwise else only but".split()}
_CLOSED = LINKS | _QUALIFIERS | _LIMITERS | _MODALS | SPELLED_NUMBERS.keys()
_NOT_IN_FORMULA = {*_CLOSED, *",()"}
_ADVERB = re.compile("(?!(?:dai|week|month|year|hour|fami|anoma|assemb|po)ly).*[^p]ly$")
_KOREAN_LIMITER = "(?:면|때|경우|에서)[에는]*$|만$|^(?:또는|보통|권장)"


def content(token: Token) -> str | None:
    """A noun, a verb or an adjective."""
    word = token.word
    if not word or token.is_code:
        return token.name or (word if word[:1].isalpha() else None)
    is_open = word[0].isalpha() and word not in _CLOSED and not _ADVERB.match(word)
    is_limiter = not word.isascii() and re.search(_KOREAN_LIMITER, token.text)
    return word if is_open and not is_limiter else None


def _plain_word(token: Token) -> bool | None:
    is_number = token.word[:1].isdigit() or token.word in SPELLED_NUMBERS
    is_formula = token.is_code and not token.value and token.word not in _NOT_IN_FORMULA
    return bool(token.word in LINKS or is_number or is_formula or content(token)) or None


def _free(token: Token) -> bool | None:
    return (token.word not in _LIMITERS and token.word not in _MODALS) or None


def _is_of_one_type(scope: TextScope) -> bool | None:
    shapes = set(map(scope.kind, scope.entry))
    return shapes in ({Kind.NUMBER}, {Kind.ARRAY}, {Kind.STRING}) or None


_DESCRIBING = (
    "(giving|specifying|representing|indicating|describing|defining|controlling|denoting|storing"
    "|expressing|designating|corresponding|containing|holding|encoding|determining|used|applied|passed)"
)
_EXAMPLE = "(e.g.|i.e.|for example|such as|like|given as)"
_DEFAULT = "([the] default [value] [is|:|==]|defaults [to|:]|defaulting to|by default)"

FORM: Tables = {
    "content": content,
    "plain_word": _plain_word,
    "free": _free,
    "inside": lambda token: None if token.word in ("(", ")") else _free(token),
    "bracketed": r"~inside | \( [~inside+] \)",
    "unhedged": lambda token: _free(token) if token.word not in _HEDGES else None,
    "broad_word": lambda token: token.word not in _NARROWING or None,
    "broad": "~broad_word | (in|on|with) (the|a) | as (long|large|many) as",
    "telling": "~plain | ~broad_word",
    "inert_word": lambda token: token.word not in _EXCUSING or None,
    "inert": "~plain | ~inert_word",
    "unbinding": lambda token: token.word not in _MODALS or None,
    "plain": {
        "~plain_word | (the|a) (given|provided) | ~manner | , in ~unit | (should|must) be ~participle | used when ~content": True,
        r"\( ~plain_word+ \) | \[ ~plain_word+ \]": True,
        # With one declared type, an "or" offers no second kind of value.
        "{scope} (~content or [a|the] ~content|using|during|given|not|no|non|without|most|other|more|can|may)": _is_of_one_type,
        # For a string, quoted words may be the first of its choices.
        "{scope} ~quoted": lambda scope: None if Kind.STRING in map(scope.kind, scope.entry) else _is_of_one_type(scope),
    },
    "participle": lambda token: re.fullmatch(r"\w{2,}ed|read|made|drawn|shown|kept|sent", token.word),
    # Most adverbs hedge, as "usually" does.
    "manner": "automatically | randomly | directly | explicitly | uniformly | internally",
    # A gloss is the words with which an entry says what its parameter is.
    "gloss": "(a|the|how|whether|what|where|which|per|non|~content|~magnitude|~manner) [~plain+]",
    # A gloss so simple that what follows it can only be about its head.
    "naming": "[a|the] ~content+ [(of|for) (the|a|each|this) ~content+|to (use|apply|set)] [in ~unit]",
    "dash": lambda token: token.text in (" - ", "–") or None,
    "pause": r", | : | \( | -- | ~dash",
    # What the function is for, in prose.
    "purpose": "(~content|given|you|the|this|for a given) [~unbinding+]",
    "where": "[,] (where|~assurance) | , (and|but)",
    "resumption": r"((,|\)) [and] (~content|you|your)|[,] and a) [~unbinding+]",
    "lead": {
        "(note [that|:]|here|currently|for now|also|additionally|in addition|therefore|please) [,]": True,
        "(because|since) ~free+ ,": True,
        f"{_DEFAULT} ~literal (and|,)": True,
        r"\( [~thing ,] (optional|required|in ~unit|~thing) \) | (optional|required) (,|:)": True,
    },
    "if_given": "[,] (if|when) [it is|both are|this [parameter|argument] is] (given|provided|specified|configured|set|used|passed|supplied|present|not none) [,]",
    "then": "[,|:] [then]",
    "link": r"(,|;) [and|but|while|whereas|meaning [that]] | and | but | [,] where | \( | \) , | , and also",
    "aside_link": "~link",
    "assured_link": "~link [that]",
    "or_else": {"[,] or | , (if|when)": "or", ",": ","},
    # Clauses that are skipped. None of their words can narrow or excuse the clauses that are read.
    "preface": "(a|the|this|it|we|all|each|~content|~literal) ~unhedged+ (, (so|but|hence)|, and so) | ~assumption ~broad+ , and",
    "before_aside": {
        r"(a|the|this|it|~content) ~plain_word+ \(": True,
        "{scope} ~gloss , ~plain+ ,": lambda scope: scope.opens_entry or None,
    },
    "rest": {"(,|--|:|~dash) ~broad+": ",", r"[,] and ~broad+ | \( ~broad+ \)": "and", "(that|which|whose) ~inert+": "that"},
    "next_clause": "([,] and|,) ([~subjects] (~must|~must_not)|be|have|~subjects (is|are)) ~broad+",
    "other_case": "[if|when] (the|a|any|no|there|it|~name|~content) [~plain+] (is|are|was|has|have|does|do|cannot|fails|exceeds) [~one_case+] | (exceeds|contains|uses|has|lacks|the ~content ~content|~name not) ~one_case+ | already ~content",
    "one_case": r"~not_and | (in|on|with) (the|a) | in ~interval | empty | negative | none | or",
    "not_and": lambda token: (token.word not in _NARROWING and token.word not in ("and", ",")) or None,
    "remark": {
        r"\)": True,
        "{scope} (,|--|:) see ~free+": lambda scope: None if scope.context.exception else True,
        rf"((,|--|:|;) ({_EXAMPLE}|typically|usually)|[,] and is (typically|usually)) ~free+ | \( ({_EXAMPLE}|see|typically|usually|[use|pass|or] (~numeral|none)|{_DEFAULT}) [~bracketed+] \)": True,
        "[,] (because|since|so|[in order] to (avoid|prevent|ensure)) ~unhedged+ | , (returning|as (this|it|they|the)) ~free+": True,
        f"(,|and|, and) {_DEFAULT} [~free+] | default : ~literal": True,
        r"(,|\() (optional|required|[measured|expressed] in (~unit|the units of ~plain+))": True,
        "(, where|where [each|the] ~token (is|are)|, with) ~free+": True,
        f"[,] {_DESCRIBING} ~telling+": True,
        "[,] and [it] ((is|are|will be) (used|measured|expressed)|give|gives|specify|specifies|represents|defines) ~free+": True,
        ", which (ensures|guarantees|keeps|prevents|avoids) ~unbinding+ | [,] [and] ignored otherwise | as well | , or ~explained | , respectively": True,
    },
    "denial": r"\( no ~bracketed+ \)",
    # What happens when a demand is broken. `exemptions` finds out whether that is a failure.
    "consequence": ", otherwise ~free+ | [,] or [else] ~raising | , ~marked_name (will|takes) ~unbinding+",
    # The rest of a gloss that began with a description.
    "tail": r"([\)] (of|[,] that|[[,] (into|above|below|at)] which|for the|, the|, ~content (of|to)|[,] before|to)|\) (for (a|each)|to|in|used|required|applied)) ~inert+",
}  # fmt: skip
