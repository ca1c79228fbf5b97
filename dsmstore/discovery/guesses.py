"""SQL that proposes other spellings for a term that the store lacks: its singular, or a variant from the text."""

import re

from dsmstore.engines.quoting import literal
from dsmstore.engines.scripts import scripts
from dsmstore.language.definition import FUNCTION_WORDS, Language

# Where terms have been found, a hyphen and a space are alike too.
VARIANTS = """
    SELECT term, replace(lower(word), '_', ' ') AS key, 1 AS distance
    FROM spellings JOIN dsm.variants ON replace(lower(variant), '-', ' ') = replace(stem, '-', ' ')
    WHERE coalesce(suffix, 'n') = 'n'
    UNION ALL SELECT term, replace(folded, '-', ' '), 1 FROM spellings WHERE suffix IS NULL
    UNION ALL SELECT term, replace(folded, ' ', '-'), 1 FROM spellings WHERE suffix IS NULL
"""
# The plural of a variant, such as `gearboxes` for `gear box`, comes after every plain singular.
SINGULAR_VARIANTS = """
    SELECT term, coalesce(replace(lower(word), '_', ' '), replace(key, '-', ' ')), distance + {endings}
    FROM ({singulars}) AS folded_terms
    LEFT JOIN dsm.variants ON replace(lower(variant), '-', ' ') = replace(key, '-', ' ')
"""
# A word with a suffix is a lemma, and one in capitals is an acronym.
PLURAL = """
    SELECT term, regexp_replace(folded, {ending}, {singular}) AS key, {distance} AS distance
    FROM spellings WHERE regexp_matches(folded, {ending}) AND suffix IS NULL AND typed <> upper(typed)
"""


def guesses(language: Language, has_variants: bool) -> str:
    """Write the SQL step `guesses` for a language. Its endings are constants, which an engine compiles once."""
    endings = [(f"(?:{ending})$", singular) for ending, singular in language.plural_endings]
    plurals = [
        PLURAL.format(ending=literal(ending), singular=literal(singular), distance=distance)
        for distance, (ending, singular) in enumerate(endings, 2)
    ]
    listed = " ".join([language.plurals["exceptions"], *(language.words[name] for name in FUNCTION_WORDS)]).split()
    never = literal(f"^(?:{'|'.join(map(re.escape, sorted(set(listed))))})$")
    folded = f"""
        SELECT term, key, distance FROM ({" UNION ALL ".join(plurals)}) AS singulars
        WHERE term IN (SELECT term FROM spellings WHERE NOT regexp_matches(folded, {never}))
    """
    steps = [VARIANTS] * has_variants + [folded] * bool(plurals)
    if has_variants and plurals:
        steps.append(SINGULAR_VARIANTS.format(singulars=folded, endings=len(endings)))
    return " UNION ALL ".join(steps) or scripts("steps")["guesses"].body
