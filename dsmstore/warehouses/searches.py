"""The defaults and messages of the exported `hypernyms()` and `hyponyms()`. `role` is "hypernym" or "hyponym"."""

from dsmstore.discovery.methods import DEFAULT

HYBRID = DEFAULT  # the default measure if the export holds hybrid's answers
FALLBACK = "invcl"
USUAL_K = 10
UNKNOWN = "A term that the store lacks gets a row of NULLs, where discover answers from its spelling."


def summary(role: str, depth: int | None) -> str:
    if depth:
        return f"{role}s() ranks by {HYBRID}, and holds each word's best {depth}. {UNKNOWN}"
    return f"{role}s() ranks by {FALLBACK}. For {HYBRID}, which discover uses, export with --{role}s K."


def not_held(role: str) -> str:
    return f"This export has no {role}s by {HYBRID}. Export again with --{role}s K."


def too_deep(role: str, depth: str) -> str:
    return f"This export has only the best {depth} {role}s of each word. Lower k, or export with a larger --{role}s."
