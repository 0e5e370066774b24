"""Wordings that allow input outside a rule: special values, fallbacks and validators.

These may stand anywhere in a sentence, and need not cover all of it. They only ever
let more input through, so a mistake here cannot stop a working call.
"""

from slice_engine.contract.conditions import Constant
from slice_engine.readers.docstring.rules.grammar import Tables, same

_MEANS = (
    "(means|mean|meaning|which means|disables|indicates|denotes|stands for|selects|gives|turns|uses"
    "|will|marks|(for|to) (~content|all|no|every))"
)
_REPAIRED = (
    "(clamped|clipped|capped|swapped|rescaled|normalized|normalised|renormalized|coerced|truncated"
    "|wrapped|lowercased|rounded|cut)"
)
_HANDLED = "(ignored|skipped|dropped|replaced|treated|converted|sorted|padded|accepted|allowed)"

FORM: Tables = {
    "special_value": {
        "(pass|passing|use|specify|set [it|this] to|setting [it|this] to|or|value of|~default) {literal}": same,
        "(if|when) [it is|set to|equal to] {literal} | (can|may) [also] be {literal} | {special_number}": same,
        rf"{{literal}} [,|\(|\( [the] default \)] {_MEANS} | {{literal}} (==|:) (~content|no|all) | \( {{literal}} ~content": same,
    },
    "special_number": {"{number} (when|if)": Constant},
    "default": "default [value] [is|:|==] | defaults to",
    "examples": {"(e.g.|such as|like|for example) [,|:] {choice_list}": same},
    "assignment": {"({name}|{symbol}) (==|is|is set to|of) {literal}": lambda name, value: (name, value)},
    "handled_case": {
        "(if|when) {case} | {sample}": same,
        "{scope} (can|may) [also] be {state} | {scope} (if|when) {state} | {scope} {adjective} (for|to|means|indexes|indices|counts|is)":
            lambda scope, state: state if scope.entry else None,
    },
    # All other input is handled.
    "catch_all": {
        "(anything|everything) (else|outside|beyond) | other (value|values|strings|names|options|input|inputs)": True,
        "(unknown|unrecognized|unrecognised|invalid|unsupported) ~content": True,
        "if (not|(they|it) (are|is|do|does) not|they differ) , | (when|if) (they|it) (do|does) not": True,
        "그 외 | 그 밖 | 벗어": True,
    },
    # The function corrects values, so that their range and their order are not the caller's concern.
    "repair": {
        f"{_REPAIRED} | outside | out of (range|bounds) | 보정 | 잘라": True,
        f"(larger|smaller|longer|shorter|higher|lower|otherwise) [~free+] {_HANDLED} | (longer|shorter|extra|excess|duplicates) [~content] (is|are|get|will be) ~content": True,
    },
    "advice": "to (start|begin) with | starting (point|value) | should be (tuned|adjusted|(larger|smaller|higher|lower) (when|if|for))",
    "result": "the (output|result|returned)",
    # The function takes more than was described.
    "extension": {
        "(can|may) also (be|pass|use|specify|give|take|accept|contain|have) | also (accepts|accepted|supported|supports|allowed|possible|be) | alternatively": True,
        "(combination|combinations|mixture) of | (sequence|string) of ~quoted | (example|examples) : ~quoted | (both|all|are) optional | or a [~content+] (function|callable)": True,
    },
    "other_name": {
        "case insensitive | not case sensitive | regardless of case | ignoring case | alias | aliases": True,
        "abbreviated | abbreviations | or lower case": True,
    },
    "placeholder": {"where {symbol} is": same},
    "some_words": "~token [~token [~token [~token [~token]]]]",
    "other_shape": {
        "(or|if|when|can|may|also) [~some_words] (scalar|vector|single|stack|batch|batched|~rank|~bare_shapes)": True,
        "(or|if|when|can|may|also) [~some_words] (shape|shapes) ~shapes | broadcast | broadcastable": True,
    },
    "more_dimensions": {
        "(higher|more|extra|additional|leading|any number of) (dimensions|dimensional|axes) | multi (dimensional|channel) | multichannel | multidimensional": True,
    },
    "stack": "or [a] (stack|batch) (thereof|of (them|these|such))",
    "unused": "[this (parameter|argument) is] (ignored|not used|unused)",
    "precedence": "(if both|otherwise) ~token+ (ignored|precedence|priority|overrides|wins)",
    "failure": {
        "~exception | raise | raises | raised | thrown | error | exception | fail | fails | rejected | 발생": True,
        "undefined | (is|are) (invalid|not (allowed|permitted|accepted|supported))": True,
    },
    "no_failure": "(instead of|rather than|without|no|not|never) [a] (raising|raise|error|exception)",
    # The function tests the rules that it lists, so bad input is its job.
    "validating": {
        "(whether|if|that) ~token+ (valid|acceptable|allowed|legal|eligible|strong|qualifies|satisfies|meets|passes)": True,
        "(validate|validates|verify|verifies) (~content|a|the|that|this|whether|if) | 유효한지 | 검증": True,
        "(list|lists|return|returns|report|reports|find|collect) [~token+] (problems|violations|what (stops|prevents|is wrong))": True,
        "only ~token+ (that|which|who) (pass|qualify)": True,
    },
}  # fmt: skip
