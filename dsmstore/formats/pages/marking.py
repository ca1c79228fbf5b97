"""A sentence in pieces, so that a page can highlight some words in it."""

import re
from collections.abc import Iterable, Mapping

WORD = re.compile(r"[^\W_]+")
TAG = re.compile(r"(?<=.)-[nvjr]$")
ENDINGS = ("", "s", "es", "x", "e", "n", "en")  # of regular plurals, for where no spellings are known

Piece = tuple[str, str | None]  # its text, and the role of the word that it is


def marked(sentence: str, spellings: Mapping[str, Iterable[str]]) -> list[Piece]:
    """Split a sentence at the spellings of each role, such as `hyponym`. The longest match wins."""
    tokens = list(WORD.finditer(sentence))
    lowered = [token[0].lower() for token in tokens]
    phrases = [(WORD.findall(TAG.sub("", one.lower())), role) for role, some in spellings.items() for one in some]
    phrases = sorted((phrase for phrase in phrases if phrase[0]), key=lambda phrase: -len(phrase[0]))
    pieces: list[Piece] = []
    done = 0
    for place, token in enumerate(tokens):
        for words, role in phrases:
            if token.start() >= done and _writes(lowered[place : place + len(words)], words):
                end = tokens[place + len(words) - 1].end()
                pieces += [(sentence[done : token.start()], None), (sentence[token.start() : end], role)]
                done = end
    return [piece for piece in (*pieces, (sentence[done:], None)) if piece[0]]


def _writes(tokens: list[str], words: list[str]) -> bool:
    if len(tokens) < len(words) or tokens[:-1] != words[:-1]:
        return False
    token, word = tokens[-1], words[-1]
    is_regular = token.startswith(word) and token[len(word) :] in (ENDINGS if len(word) > 3 else ENDINGS[:3])
    return is_regular or token == word.removesuffix("y") + "ies"
