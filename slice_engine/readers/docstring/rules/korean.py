"""Korean phrases. Each syllable is a token, so particles and spacing need no special care."""

from collections.abc import Sequence
from dataclasses import replace

from slice_engine.contract import conditions as c
from slice_engine.contract import qualities as q
from slice_engine.contract.conditions import Between, Compare, Constant, Kind, Not, Of, Step
from slice_engine.contract.facts import Shape
from slice_engine.readers.docstring.rules import builders as b
from slice_engine.readers.docstring.rules.builders import (
    both,
    compare,
    either,
    length,
    of_type,
    one_of,
)
from slice_engine.readers.docstring.rules.clauses import case, clause, forbidden
from slice_engine.readers.docstring.rules.grammar import Table, Terminal, same
from slice_engine.readers.docstring.rules.pending import MadeOf, Mutual, Relation
from slice_engine.readers.docstring.rules.scope import Scope, Subjects, named
from slice_engine.readers.docstring.rules.tokens import Token

_TOPIC = "(은|는|이|가|의 값은|값은|도|에는|에) [반드시|항상|모두|꼭|둘 다|각각]"
_ENDS = "(한다|합니다|함|해요|하며|하고|된다|됩니다)"
_NOT_ALLOWED = "안 (된다|됩니다|됨|되며|되고)"
_CANNOT = "수 [는] (없다|없습니다|없음|없으며|없고)"
_RAISED = (
    "(가|이|를|을) (발생한다|발생합니다|발생|발생시킨다|발생시킵니다|던진다|던집니다|일으킨다)"
)
_CLAUSE_ENDINGS = (
    "므로",
    "때문에",
    "하며",
    "하고",
    "되며",
    "되고",
    "으며",
    "없고",
    "이며",
    "단,",
    "단",
)


def may_start(tokens: Sequence[Token], position: int) -> bool:
    before = "".join(token.word for token in tokens[:position])
    is_limited = any(word in before for word in ("면", "경우", "때는", "려면", "위해"))
    return not before or (before.endswith((*_CLAUSE_ENDINGS, ",", ":", "(")) and not is_limited)


def may_end(tokens: Sequence[Token], position: int) -> bool:
    return "".join(token.word for token in tokens[:position]).endswith(_CLAUSE_ENDINGS)


def _pair(first: Subjects, rest: Subjects) -> Subjects:
    return Subjects(first.members + rest.members)


def _count_of(scope: Scope) -> Subjects | None:
    owner = scope.collection()
    is_collection = owner and scope.facts[owner.members[0].parameter].shape is Shape.ITEMS
    return owner.then(Step.LENGTH) if owner and is_collection else None


def _exactly(number: float) -> c.Predicate:
    return Compare("==", Constant(number))


PHRASES: dict[str, Table | Terminal] = {
    "syllable": lambda token: True if "가" <= token.word[:1] <= "힣" else None,
    "ko_word": {"{syllable}": same, "{syllable} {syllable} [{syllable}]": lambda *_: True},
    "ko_sort": {
        "리스트|목록|배열|튜플": Shape.ITEMS, "문자열": Shape.TEXT, "딕셔너리|사전": Shape.MAPPING,
    },
    "ko_reference": {
        "[인자|인수|매개변수|입력] {name}": named,
        "{scope} 입력 [값]|{scope} (인자|인수)": Scope.the_input,
        "{scope} [입력|주어진] {ko_sort}": Scope.the_one_with,
        "{scope} 두 {ko_sort}": lambda scope, shape: scope.all_with(shape, 2),
        "{scope} (두|모든) (입력 [값]|인자|인수|값)": Scope.all_inputs,
        "{scope} [이] 값": Scope.it,
        "{name} (와|과|,|및) {ko_reference}": lambda name, rest: _pair(named(name), rest),
    },
    "ko_subject": {
        "{ko_reference}": same,
        "{ko_reference} [의] (길이|크기|개수|원소 수)": lambda owner: owner.then(Step.LENGTH),
        "{ko_reference} [의] (합|합계|총합)": lambda owner: owner.then(Step.SUM),
        "{scope} {ko_reference} [의] [각|모든] (원소|요소|항목|값) [들]":
            lambda scope, owner: scope.items_of(owner, "value"),
        "{scope} (각|모든) (원소|요소|항목|값) [들]": lambda s: s.items_of(s.collection(), "value"),
        "{scope} 길이": lambda scope: (owner := scope.collection()) and owner.then(Step.LENGTH),
        "{scope} {ko_word} [의] (수|개수)": lambda scope, _: _count_of(scope),
    },
    "ko_operand": {
        "{operand}": same,
        "{name} 의 길이": c.LengthOf,
        "{number} (초|분|원|살|세|점|번|회)": Constant,
    },
    "ko_limit": {
        "{ko_operand} 이상": compare(">="),
        "{ko_operand} 이하": compare("<="),
        "최소 {ko_operand} [이상]": compare(">="),
        "최대 {ko_operand} [이하]": compare("<="),
        "{ko_operand} 초과": compare(">"),
        "{ko_operand} 미만": compare("<"),
    },
    "ko_bound": {
        "{ko_limit}": same,
        "{ko_limit} [,|이고|이면서] {ko_limit}": both,
        "{ko_operand} (과|와|에서|부터|~) {ko_operand} (사이|까지|범위 [안|내])": Between,
        "{number} ~ {number}": lambda low, high: Between(Constant(low), Constant(high)),
    },
    "ko_counter": {"자|글자|자리|개|개의 (원소|요소|항목|값)": True},
    "ko_size": {
        "[정확히] {number} {ko_counter}": lambda n, _: length(_exactly(n)),
        "({number} {ko_counter} 이상|최소 {number} {ko_counter} [이상])":
            lambda n, _: length(Compare(">=", Constant(n))),
        "({number} {ko_counter} (이하|이내)|최대 {number} {ko_counter})":
            lambda n, _: length(Compare("<=", Constant(n))),
        "{number} {ko_counter} 이상 [,] {number} {ko_counter} 이하":
            lambda low, _, high, __: length(Between(Constant(low), Constant(high))),
        "하나 이상 [의 (원소|요소|항목|값)]": b.NON_EMPTY,
    },
    "ko_characters": {
        "숫자": q.DIGIT, "영문 [자]|알파벳": q.LETTER, "[영문] 소문자": q.LOWER_LETTER,
        "[영문] 대문자": q.UPPER_LETTER,
        "(영문 [자]|알파벳) (과|와|,) 숫자": q.ALPHANUMERIC,
    },
    "ko_modifier": {
        "양의": b.POSITIVE,
        "음의": b.NEGATIVE,
        "음이 아닌|음수가 아닌": b.NON_NEGATIVE,
        "0 이 아닌": Compare("!=", b.ZERO),
        "비어 있지 않은": b.NON_EMPTY,
        "빈": b.EMPTY,
        "[오름차순으로] 정렬된": q.ASCENDING,
        "{ko_bound} (의|인)": same,
        "{ko_size} [의]": same,
        "{ko_operand} 보다 큰": compare(">"),
        "{ko_operand} 보다 작은": compare("<"),
        "{ko_characters} (로만|으로만) (이루어진|구성된|된)": MadeOf,
    },
    "ko_noun": {
        "정수": of_type(Kind.INTEGER),
        "자연수": both(of_type(Kind.INTEGER), b.POSITIVE),
        "실수|숫자": of_type(Kind.NUMBER),
        "문자열": of_type(Kind.STRING),
        "리스트|목록": of_type(Kind.LIST),
        "딕셔너리": of_type(Kind.MAPPING),
        "값|수": c.ANYTHING,
        "양수": b.POSITIVE,
        "음수": b.NEGATIVE,
        "짝수": b.EVEN,
        "홀수": Not(b.EVEN),
        "{ko_operand} 의 배수": c.MultipleOf,
        "2 의 거듭제곱": q.POWER_OF_TWO,
        "절대 경로": q.ABSOLUTE,
    },
    "ko_literals": {
        "{literal}": lambda last: (last,),
        "{literal} (,|또는|이나|나|혹은|, 또는) {ko_literals}": lambda first, rest: (first, *rest),
    },
    # A noun or the like, which takes the copula.
    "ko_nominal": {
        "빈 (문자열|리스트|목록|값)": b.EMPTY,
        "{ko_noun}": same,
        "{ko_modifier} {ko_nominal}": lambda modifier, noun: both(noun, modifier),
        "{ko_bound}": same,
        "{ko_size}": same,
        "{ko_literals} [중 [의] 하나]": one_of,
        "{ko_noun} (또는|이나|나|이거나|거나) {ko_nominal}": either,
    },
    # A predicate up to its ending. Several stems are listed, since each ending takes its own.
    "ko_state": {
        "{ko_nominal} [이|이어|여|일|이어서|여서]": same,
        "{ko_operand} 보다 (커|크|클|커서)": compare(">"),
        "{ko_operand} 보다 (작아|작으|작을|작아서|작)": compare("<"),
        "{ko_operand} 보다 크거나 (같아|같으)": compare(">="),
        "{ko_operand} 보다 작거나 (같아|같으)": compare("<="),
        "{ko_operand} (을|를) (넘으|넘어서|넘을|넘|초과하|초과해서|초과할)": compare(">"),
        "{ko_operand} (와|과) (같아|같으|같을|같아서)": compare("=="),
        "{ko_operand} (와|과) (달라|다르)": compare("!="),
        "{ko_operand} (로|으로) 나누어 (떨어져|떨어지)": c.MultipleOf,
        "{ko_bound} 에 (있어|있으|있)": same,
        "비어 (있으|있어서|있을|있어|있)|비면": b.EMPTY,
        "[오름차순으로] 정렬 (되어|돼) [있어|있으|있]": q.ASCENDING,
        "내림차순으로 정렬 (되어|돼) [있어|있으|있]": q.DESCENDING,
        "중복 [된 (값|원소|항목)] (이|가) (있어서|있으|있을)|중복 (되어서|되|될|돼서)": Not(Mutual(Relation.DIFFERENT)),
        "중복 [된 (값|원소|항목)] (이|가) 없어|서로 달라": Mutual(Relation.DIFFERENT),
        "길이가 [서로] (같아|같)": Mutual(Relation.SAME_LENGTH),
        "길이가 [서로] (다르|달라서)": Not(Mutual(Relation.SAME_LENGTH)),
        "[서로] 같아": Mutual(Relation.EQUAL),
        "{name} (와|과) 길이가 같아": lambda name: length(Compare("==", c.LengthOf(name))),
        "{ko_characters} (로만|으로만) (이루어져|구성되어) [있어]": MadeOf,
        "{ko_size} (을|를|이|가) (가져|포함해|있어)": same,
        "{ko_nominal} 만 (포함해|담아)": lambda item: Of(Step.EACH, item),
        "공백 (을|이) (포함해서|포함하|포함할|있으|있어서)": Of(Step.SOME, q.WHITE_SPACE),
        "{quoted} [키] (을|를|이|가) (포함해|포함해서|포함하|포함할|있어|있으)": c.Contains,
        "{quoted} (로|으로) (시작해|시작하|시작할)": lambda text: c.Affix("start", (text,)),
        "{quoted} (로|으로) (끝나|끝날)": lambda text: c.Affix("end", (text,)),
    },
    "ko_signed": {
        "{ko_state}": same,
        "{ko_state} 지 (않아|않으)": Not,
        "{ko_nominal} (이|가) (아니어|아니)": Not,
        "{ko_state} (고|며|면서) [,] {ko_signed}": both,
        "{ko_state} 거나 {ko_signed}": either,
    },
    "ko_demand": {
        f"{{ko_signed}} 야 [만] {_ENDS}": same,
        f"{{ko_state}} (면|는) {_NOT_ALLOWED}": Not,
        f"{{ko_state}} {_CANNOT}": Not,
        f"{{ko_nominal}} (이|가) 될 {_CANNOT}": Not,
        "{ko_nominal} (이라고|라고) (가정한다|가정합니다)": same,
    },
    "ko_case": {
        f"{{scope}} {{ko_subject}} {_TOPIC} {{ko_signed}} (면|라면|인 경우|은 경우|는 경우|때)": case,
        "{scope} {ko_signed} (면|라면|인 경우|때)": lambda s, state: case(s, s.own(), state),
    },
    "ko_clause": {
        f"{{scope}} {{ko_subject}} {_TOPIC} {{ko_demand}}": clause,
        "[값을] (줄 때는|주면|주어지면|지정하면|지정할 때는|지정할 경우|지정된 경우) [,] {ko_clause}": same,
        "{scope} [반드시] {ko_demand}": lambda scope, demand: clause(scope, scope.it(), demand),
        f"{{ko_case}} [,] {{exception}} {_RAISED}": forbidden,
        "{scope} {ko_bound} [의 (정수|값|실수)]":
            lambda s, bound: (found := clause(s, s.own(), bound)) and replace(found, is_implied=True),
    },
    "ko_complaint": {"{ko_case} [발생 [한다|합니다]]": forbidden},
}  # fmt: skip
