"""Korean. Each syllable is a token, so particles and spacing need no special care."""

from slice_engine.contract import conditions as c
from slice_engine.contract import qualities as q
from slice_engine.contract.conditions import Between, Compare, Constant, Not, Of, Step
from slice_engine.contract.kinds import Kind
from slice_engine.readers.docstring.rules import predicates as p
from slice_engine.readers.docstring.rules.constraints import forbidden, of_entry, stated
from slice_engine.readers.docstring.rules.forms.choices import unannounced
from slice_engine.readers.docstring.rules.forms.exceptions import in_raises
from slice_engine.readers.docstring.rules.forms.presence import among, at_most_one
from slice_engine.readers.docstring.rules.grammar import Tables, same, series
from slice_engine.readers.docstring.rules.meaning import situation
from slice_engine.readers.docstring.rules.predicates import Mutual, Relation
from slice_engine.readers.docstring.rules.scope import Subjects, TextScope, named

_TOPIC = "(은|는|이|가|의 값은|값은|도|에는|에) [반드시|항상|모두|꼭|둘 다|각각]"
_ENDS = "(한다|합니다|함|해요|하며|하고|된다|됩니다)"
_NOT_ALLOWED = "안 (된다|됩니다|됨|되며|되고)"
_CANNOT = "수 [는] (없다|없습니다|없음|없으며|없고)"
_RAISED = (
    "(가|이|를|을) (발생한다|발생합니다|발생|발생시킨다|발생시킵니다|던진다|던집니다|일으킨다)"
)
_ALLOWED = "(허용된다|허용됩니다|허용한다|허용합니다|가능하다|가능합니다)"
_GIVE = "(지정|전달|사용|제공)"
_IF = "(면|라면|인 경우|은 경우|는 경우|때|때는)"


def _count_of(scope: TextScope) -> Subjects | None:
    owner = scope.collection()
    is_collection = owner and scope.kind(owner.members[0]) is Kind.COLLECTION
    return owner.then(Step.LENGTH) if owner and is_collection else None


FORM: Tables = {
    "ko_type": {
        "리스트|목록|배열|튜플": Kind.COLLECTION, "문자열": Kind.STRING, "딕셔너리|사전": Kind.MAPPING,
    },
    "ko_reference": {
        "[인자|인수|매개변수|입력] {name}": named,
        "{scope} 입력 [값]|{scope} (인자|인수)": TextScope.the_input,
        "{scope} [입력|주어진] {ko_type}": TextScope.the_one_with,
        "{scope} 두 {ko_type}": lambda scope, shape: scope.all_with(shape, 2),
        "{scope} (두|모든) (입력 [값]|인자|인수|값)": TextScope.all_inputs,
        "{scope} [이] 값": TextScope.it,
        "{name} (와|과|,|및) {ko_reference}": lambda name, rest: Subjects(named(name).members + rest.members),
    },
    "ko_subject": {
        "{ko_reference}": same,
        "{ko_reference} [의] (길이|크기|개수|원소 수)": lambda owner: owner.then(Step.LENGTH),
        "{ko_reference} [의] (합|합계|총합)": lambda owner: owner.then(Step.SUM),
        "{scope} {ko_reference} [의] [각|모든] (원소|요소|항목|값) [들]":
            lambda scope, owner: scope.items_of(owner, "value"),
        "{scope} (각|모든) (원소|요소|항목|값) [들]": lambda s: s.items_of(s.collection(), "value"),
        "{scope} 길이": lambda scope: (owner := scope.collection()) and owner.then(Step.LENGTH),
        "{scope} ~content+ [의] (수|개수)": _count_of,
    },
    "ko_operand": {
        "{operand}": same,
        "{name} 의 길이": c.LengthOf,
        "{number} (초|분|원|살|세|점|번|회)": Constant,
    },
    "ko_limit": {
        "{ko_operand} 이상 | 최소 {ko_operand} [이상]": p.compare(">="),
        "{ko_operand} 이하 | 최대 {ko_operand} [이하]": p.compare("<="),
        "{ko_operand} 초과": p.compare(">"),
        "{ko_operand} 미만": p.compare("<"),
    },
    "ko_bound": {
        "{ko_limit} [[,|이고|이면서] {ko_limit}]": p.both,
        r"{ko_operand} (과|와|에서|부터|\~) {ko_operand} (사이|까지|범위 [안|내])": Between,
        "{bare_range} (범위|구간) [안|내]": same,
        r"{number} \~ {number}": lambda low, high: Between(Constant(low), Constant(high)),
    },
    "ko_counter": "자|글자|자리|개|개의 (원소|요소|항목|값)",
    "ko_size": {
        "[정확히] {number} ~ko_counter": lambda count: p.length(p.exactly(count)),
        "({number} ~ko_counter 이상|최소 {number} ~ko_counter [이상])":
            lambda count: p.length(Compare(">=", Constant(count))),
        "({number} ~ko_counter (이하|이내)|최대 {number} ~ko_counter [까지])":
            lambda count: p.length(Compare("<=", Constant(count))),
        "하나 이상 [의 (원소|요소|항목|값)]": c.NON_EMPTY,
    },
    "ko_characters": {
        "숫자": q.DIGIT, "영문 [자]|알파벳": q.LETTER, "[영문] 소문자": q.LOWER_LETTER,
        "[영문] 대문자": q.UPPER_LETTER,
        "(영문 [자]|알파벳) (과|와|,) 숫자": q.ALPHANUMERIC,
    },
    "ko_modifier": {
        "양의": p.POSITIVE,
        "음의": p.NEGATIVE,
        "음이 아닌|음수가 아닌": p.NON_NEGATIVE,
        "0 이 아닌": Compare("!=", p.ZERO),
        "비어 있지 않은": c.NON_EMPTY,
        "[오름차순으로] 정렬된": q.ASCENDING,
        "{ko_bound} (의|인)": same,
        "{ko_size} [의]": same,
        "{number} 차원": lambda rank: Of(Step.NDIM, p.exactly(rank)),
        "(shape|모양|형태|크기) (가|이) {shapes} 인 | {shapes} (모양|형태|크기) 의": same,
        "{ko_operand} 보다 큰": p.compare(">"),
        "{ko_operand} 보다 작은": p.compare("<"),
        "{ko_characters} (로만|으로만) (이루어진|구성된|된)": p.each,
    },
    "ko_noun": {
        "정수": p.INTEGER,
        "자연수": p.both(p.INTEGER, p.POSITIVE),
        "실수|숫자": p.NUMBER,
        "문자열": p.STRING,
        "리스트|목록": p.LIST,
        "딕셔너리": p.MAPPING,
        "배열|텐서|행렬": p.ARRAY,
        "값|수|확률|비율": p.VALUE,
        "양수": p.POSITIVE,
        "음수": p.NEGATIVE,
        "짝수": p.EVEN,
        "홀수": Not(p.EVEN),
        "{ko_operand} 의 배수": c.MultipleOf,
        "2 의 거듭제곱": q.POWER_OF_TWO,
        "절대 경로": q.ABSOLUTE,
    },
    "ko_literals": {"{literal} [(,|또는|이나|나|혹은|, 또는) {ko_literals}]": series},
    # A noun or the like, which takes the copula.
    "ko_nominal": {
        "빈 (문자열|리스트|목록|값)": c.EMPTY,
        "{ko_noun}": same,
        "{ko_modifier} {ko_nominal}": lambda modifier, noun: p.both(noun, modifier),
        "{ko_bound} | {ko_size} | {shapes} (모양|형태)": same,
        "{ko_literals}": unannounced,
        "{ko_literals} 중 [의] 하나": p.one_of,
        "{ko_literals} (또는|이나|나|혹은|, 또는) {ko_literals}": lambda first, rest: p.one_of(first + rest),
        "{ko_noun} (또는|이나|나|이거나|거나) {ko_nominal}": p.either,
    },
    # A predicate up to its ending. Several stems are listed, since each ending takes its own.
    "ko_state": {
        "{ko_nominal} [이|이어|여|일|이어서|여서]": same,
        "{ko_operand} 보다 (커|크|클|커서)": p.compare(">"),
        "{ko_operand} 보다 (작아|작으|작을|작아서|작)": p.compare("<"),
        "{ko_operand} 보다 크거나 (같아|같으)": p.compare(">="),
        "{ko_operand} 보다 작거나 (같아|같으)": p.compare("<="),
        "{ko_operand} (을|를) (넘으|넘어서|넘을|넘|초과하|초과해서|초과할)": p.compare(">"),
        "{number} ~ko_counter (을|를) (넘으|넘어서|넘을|넘|초과하|초과해서|초과할)":
            lambda most: p.length(Compare(">", Constant(most))),
        "{ko_operand} (와|과) (같아|같으|같을|같아서)": p.compare("=="),
        "{ko_operand} (와|과) (달라|다르)": p.compare("!="),
        "{ko_operand} (로|으로) 나누어 (떨어져|떨어지)": c.MultipleOf,
        "(주어져|주어지|지정되어|지정되|지정해|지정하|필요|필수)": p.PASSED,
        "{ko_bound} 에 (있어|있으|있)": same,
        "비어 (있으|있어서|있을|있어|있)|비면": c.EMPTY,
        "[오름차순으로] 정렬 (되어|돼) [있어|있으|있]": q.ASCENDING,
        "내림차순으로 정렬 (되어|돼) [있어|있으|있]": q.DESCENDING,
        "중복 [된 (값|원소|항목)] (이|가) (있어서|있으|있을)|중복 (되어서|되|될|돼서)": Not(Mutual(Relation.DIFFERENT)),
        "중복 [된 (값|원소|항목)] (이|가) 없어|서로 달라": Mutual(Relation.DIFFERENT),
        "길이가 [서로] (같아|같)": Mutual(Relation.SAME_LENGTH),
        "길이가 [서로] (다르|달라서)": Not(Mutual(Relation.SAME_LENGTH)),
        "[서로] 같아": Mutual(Relation.EQUAL),
        "{name} (와|과) 길이가 같아": lambda name: p.length(Compare("==", c.LengthOf(name))),
        "{ko_characters} (로만|으로만) (이루어져|구성되어) [있어]": p.each,
        "{ko_size} (을|를|이|가) (가져|포함해|있어)": same,
        "{ko_nominal} 만 (포함해|담아)": p.each,
        "공백 (을|이) (포함해서|포함하|포함할|있으|있어서)": Of(Step.SOME, q.WHITE_SPACE),
        "{quoted} [키] (을|를|이|가) (포함해|포함해서|포함하|포함할|있어|있으)": c.Contains,
        "{quoted} (로|으로) (시작해|시작하|시작할)": lambda text: c.Affix("start", (text,)),
        "{quoted} (로|으로) (끝나|끝날)": lambda text: c.Affix("end", (text,)),
    },
    "ko_signed": {
        "{ko_state}": same,
        "{ko_state} 지 (않아|않으)": p.negation,
        "{ko_nominal} (이|가) (아니어|아니|아닐)": p.negation,
        "{ko_state} (고|며|면서) [,] {ko_signed}": p.both,
        "{ko_state} 거나 {ko_signed}": p.either,
    },
    "ko_demand": {
        f"{{ko_signed}} 야 [만] {_ENDS}": same,
        f"{{ko_state}} (면|는) {_NOT_ALLOWED}": p.negation,
        f"{{ko_state}} {_CANNOT}": p.negation,
        f"{{ko_nominal}} (이|가) 될 {_CANNOT}": p.negation,
        f"({{ko_nominal}} 만|{{ko_size}}) {_ALLOWED}": same,
        "{ko_nominal} (이라고|라고) (가정한다|가정합니다)": same,
    },
    "ko_case": {
        f"{{scope}} {{ko_subject}} {_TOPIC} {{ko_signed}} {_IF}": situation,
        f"{{scope}} {{ko_subject}} {_TOPIC} {{ko_nominal}} (이|가) 아닌 경우":
            lambda scope, subjects, rule: situation(scope, subjects, p.negation(rule)),
        f"{{scope}} {{ko_subject}} {_TOPIC} {{ko_signed}} 거나 {{ko_case}}":
            lambda scope, subjects, rule, rest: (case := situation(scope, subjects, rule)) and p.either(case, rest),
    },
    "refusal": {"{scope} {ko_case} [발생 [한다|합니다]]": in_raises},
    "likely_demand": {f"~ko_subject {_TOPIC} ~token+ (야 [만] {_ENDS}|{_NOT_ALLOWED}|{_CANNOT})": True},
    "start_of_demand": {f"~ko_subject {_TOPIC} | [여|이어] 야 [만] {_ENDS}": True},
    "ko_clause": {
        f"{{scope}} {{ko_subject}} {_TOPIC} {{ko_demand}}": stated,
        "{scope} [반드시] {ko_demand}": lambda scope, demand: stated(scope, scope.it(), demand),
    },
    "lead": {
        "[값을] (줄 때는|주면|주어지면|지정하면|지정할 때는|지정할 경우) [,] | 생략할 수 있으며 [,] | 단 ,": True,
        "~content+ (므로|때문에) [,]": True,
    },
    "premise": {"{ko_case} [에|에는]": same},
    "handled_case": {
        "{ko_case}": same,
        f"{{scope}} {{ko_state}} {_IF}": lambda scope, state: state if scope.entry else None,
    },
    "special_value": {"{literal} (이면|면|은|는|을 주면|를 주면)": same},
    "statement": {
        "{ko_clause}": same,
        "{ko_clause} [,] {ko_clause}": lambda first, second: first + second,
        f"{{ko_case}} [,] {{exception}} {_RAISED}": forbidden,
        f"{{scope}} {{ko_reference}} 중 [적어도|최소] 하나 (는|를|이상은) [반드시] {_GIVE} (해|되어) 야 {_ENDS}":
            lambda scope, many: among(scope, c.any_of, many),
        f"{{scope}} {{ko_reference}} 중 하나만 {_GIVE} (할 수 (있다|있습니다)|해야 {_ENDS})":
            lambda scope, many: among(scope, at_most_one, many),
        "{scope} {ko_nominal} (은|는) 허용 (되지|하지) (않는다|않습니다)":
            lambda scope, rule: stated(scope, scope.the_input(), p.negation(rule)),
        f"{{scope}} {{ko_reference}} (은|는) (함께|동시에) (쓸|사용할|지정할|줄) {_CANNOT}":
            lambda scope, many: among(scope, at_most_one, many),
        "{scope} 필수 [이다|입니다]": lambda scope: stated(scope, scope.own(), p.PASSED),
    },
    "description": {"{scope} {ko_nominal} [이다|입니다]": of_entry},
}  # fmt: skip
