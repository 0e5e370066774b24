"""A converted model's tokenizer and chat template."""

import json
import re
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from jinja2.sandbox import ImmutableSandboxedEnvironment
from tokenizers import Tokenizer

from slice_engine.runtime.models.protocol import Message
from slice_engine.runtime.models.store import CHAT_FILE

# transformers' own tag, which only marks the replies for training.
_GENERATION_TAG = re.compile(r"(\{%-?\s*)(end)?generation(?=\s*-?%\})")


class Chat:
    def __init__(self, folder: Path) -> None:
        config = json.loads((folder / CHAT_FILE).read_bytes())
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.end_ids: list[int] = config["end_ids"]
        self.context_length: int = config["context_length"]
        environment = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        helpers = {"strftime_now": datetime.now().strftime, **config["special_tokens"]}
        template = _GENERATION_TAG.sub(r"\1\2with", config["template"])
        self._template = environment.from_string(template, helpers)
        self._special = [
            t.content for t in self.tokenizer.get_added_tokens_decoder().values() if t.special
        ]

    def render(self, messages: Iterable[Message]) -> str:
        turns = [{"role": role, "content": self._as_text(content)} for role, content in messages]
        return self._template.render(
            messages=turns, add_generation_prompt=True, enable_thinking=False
        )

    def prompt(self, messages: Iterable[Message], opening: str) -> list[str]:
        text = self.render(messages) + self._as_text(opening)
        tokens: list[str] = self.tokenizer.encode(text, add_special_tokens=False).tokens
        return tokens

    def healed(self, opening: str, lead_in: str) -> str:
        """Extend an opening to where a token would end in the whole reply.

        A model that is used to `):\\n` as one token is lost after a bare `):`.
        """
        ids = self.tokenizer.encode(f"{opening}{lead_in}x", add_special_tokens=False).ids
        whole, shorter = self.tokenizer.decode_batch([ids, ids[:-1]])
        kept = len(lead_in) + 1 - (len(whole) - len(shorter))
        return opening + lead_in[: max(kept, 0)]

    def tokens_holding(self, texts: tuple[str, ...]) -> list[list[str]]:
        vocabulary = self.tokenizer.get_vocab() if texts else ()
        return [[token] for token in vocabulary if any(text in token for text in texts)]

    def _as_text(self, content: str) -> str:
        """Keep a docstring that quotes a control token from ending the turn."""
        for token in self._special:
            content = content.replace(token, f"{token[0]} {token[1:]}")
        return content
