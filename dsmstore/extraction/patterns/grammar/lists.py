"""Read lists of noun phrases, and the subjects of statements.

Most functions write each phrase's start and stop to a row of `items`, and return how many phrases they found.
"""
# mypy: ignore-errors
# ruff: noqa: F403, F405

from .flags import *
from .names import opening_title
from .phrases import phrase_after, phrase_before, with_complement, without_verb
from .walking import any_of, at, past_asides, skip

MOST_REMARKS = 3  # between a subject and its verb
# Each item of `a cat, a dog, ...` is a cue too, so without these limits the time would grow with the square.
MOST_PREDICATES, LONGEST_OPENING = 20, 300


def shares_head(tokens, end, start, stop, style):
    """Whether the item that stops at `end` only modifies the head of the next, as in `ear and sinus infections`."""
    if (
        style
        or stop - start < 2
        or start != end + 1
        or tokens[end - 1] & (PLURAL | NAME | IN_TERM)
        or tokens[stop - 1] & NAME
    ):
        return False
    is_attribute = tokens[end - 1] & ATTRIBUTE > 0 or (tokens[stop - 1] & PLURAL > 0 and not tokens[end - 1] & HEAD)
    return tokens[end] & SLASH > 0 or (tokens[end] & CONJUNCTION > 0 and is_attribute)


def list_after(tokens, i, style, has_verb, is_predicate, items):
    """Read the list that begins at i, such as `dogs, cats and horses`.

    `has_verb` says that the clause has its verb already, so another verb starts a new clause. `is_predicate` says
    that the list follows `is`. Only the `sure` items count: in `dogs, cats ran`, `cats` may be no item.
    """
    count = sure = 0
    last = False
    while count < MOST_PREDICATES or not is_predicate:
        start, stop = phrase_after(tokens, i, style, is_predicate)
        while stop > start and at(tokens, stop) & OF and tokens[stop - 1 if not style & HEAD_FIRST else start] & KIND:
            if is_predicate and at(tokens, stop + 1) & DEFINITE:
                break  # a genus of the rose family
            start, stop = phrase_after(tokens, stop + 1, style, False)  # a kind of bird
        if not is_predicate:
            stop = with_complement(tokens, start, stop, style)
        i = past_asides(tokens, stop, 1)
        following = at(tokens, i)
        if has_verb and following & NOUN and not style:
            return sure  # fish oil is no fish
        is_verb = following & (VERB | DOUBT | PARTICIPLE) and not (following & PARTICIPLE and (is_predicate or last))
        if stop == start or (count and has_verb and is_verb and not style & CAPITAL_NOUNS):
            return sure  # a new clause has begun
        if (
            count
            and not is_predicate
            and (tokens[stop - 1] ^ tokens[items[0, END] - 1]) & NAME
            and following & (PREPOSITION | ARTICLE)
        ):
            return sure  # they saw bands such as Blur and walked to the sea
        is_class = count and not is_predicate and not tokens[stop - 1] & NAME and tokens[stop - 1] & PLURAL
        if is_class and (following & DETERMINER or tokens[start - 1] & (DETERMINER | COUNTED) == DETERMINER):
            return count  # frogs and mammals such as; insects and other birds
        if tokens[stop - 1] & NAME and following & NOUN and not style:
            return sure  # Peters et al.
        if count and not is_predicate and shares_head(tokens, items[count - 1, END], start, stop, style):
            count -= 1
            sure = min(sure, count)
        items[count, START], items[count, END] = start, stop
        count += 1
        if count == 1 or last or following & (STOP | CLOSE):
            sure = count
        joint = skip(tokens, i + (following & COMMA > 0), 1, QUOTE)
        if following & SLASH and at(tokens, i + 1) & CONTENT:
            i += 1  # actin/myosin
        elif at(tokens, joint) & CONJUNCTION and not (last and joint > i):
            i, last = skip(tokens, joint + 1, 1, SLASH | CONJUNCTION), True
        elif following & COMMA and not last:
            i = joint
        else:
            if (
                is_predicate
                and count > sure == 1
                and stop - start > 1
                and not (style or tokens[items[0, END] - 1] & HEAD)
            ):
                items[0, START], items[0, END] = start, stop  # a tough, flexible tissue that
            return sure
    return 0


def list_before(tokens, i, style, items):
    """Read the list that ends at i backwards, last item first. Also return the position before the list."""
    count, before = 0, i
    while True:
        start, stop = phrase_before(tokens, past_asides(tokens, i, -1) + 1, style)
        i = skip(tokens, start - 1, -1, ARTICLE | DETERMINER | QUOTE)
        if stop == start:
            return count, before
        if count:
            differs, is_fronted = (
                tokens[stop - 1] ^ tokens[items[0, END] - 1],
                tokens[0] & (PREPOSITION | PARTICIPLE | VERB),
            )
            is_object = at(tokens, i) & PREPOSITION and not (style & HEAD_FIRST and at(tokens, i) & OF)
            if differs & NAME or (is_object and (is_fronted or differs & PLURAL)):
                return count, before  # in winter, dogs and other animals
        if count > MOST_PREDICATES and at(tokens, i) & CONJUNCTION and tokens[start - 1] & DETERMINER:
            return count, before  # an earlier `and other` has had the rest
        if style and not count and at(tokens, i) & PREPOSITION and at(tokens, i - 1) & NAME:
            return count, before  # Roemer in Flagstaff und andere
        if at(tokens, i) & OF and i == start - 1 and not tokens[stop - 1] & NAME and not style & CAPITAL_NOUNS:
            first = phrase_before(tokens, i, style)[0]
            if first < i and not any_of(tokens, first, i) & (NAME | KIND | VAGUE | (0 if style else PLURAL)):
                start, i = first, skip(tokens, first - 1, -1, ARTICLE | DETERMINER | QUOTE)  # loss of appetite
        items[count, START], items[count, END] = without_verb(tokens, start, stop, style), stop
        count, before = count + 1, i
        i -= (
            style & HEAD_FIRST > 0 and at(tokens, i) & OF > 0 and at(tokens, i - 1) & COMMA > 0
        )  # des pommes, des poires
        if not at(tokens, i) & (COMMA | CONJUNCTION | SLASH):
            return count, before
        i = skip(tokens, i, -1, COMMA | CONJUNCTION | SLASH)


def is_one_subject(tokens, count, plural, items):
    """Whether a list can be the subject of its verb. `Paris, Texas is` and `Romeo and Juliet is` are not lists."""
    joint = at(tokens, skip(tokens, items[0, START] - 1, -1, ARTICLE | QUOTE))
    return count == 1 or (
        joint & CONJUNCTION > 0 and (plural or joint & OR > 0 or tokens[items[0, END] - 1] & PLURAL > 0)
    )


def opening_subjects(tokens, cue, style, plural, items):
    """Read the subjects that open the sentence, skipping remarks before the cue: `Ann (born 1990), of York, is`."""
    end = skip(tokens, cue - 1, -1, ADVERB)
    is_set_off = at(tokens, past_asides(tokens, end, -1)) & COMMA
    for _ in range(MOST_REMARKS + 1):
        end = past_asides(tokens, skip(tokens, past_asides(tokens, end, -1), -1, COMMA), -1)
        title = -1 if plural else opening_title(tokens, end)
        if title >= 0:
            for i in range(title, end + 1):
                tokens[i] = CONTENT | NOUN | NAME | tokens[i] & (CAPITAL | NEW_LINE)
            items[0, START], items[0, END] = title, end + 1
            return 1
        count, before = list_before(tokens, end, style, items)
        follows_opening = (
            at(tokens, before) & COMMA and tokens[0] & (PREPOSITION | ADVERB | PAST) and not tokens[0] & NAME
        )
        if follows_opening and is_set_off:
            follows_opening = before < LONGEST_ASIDE and not any_of(tokens, 0, before) & COMMA
        if count and (before < 0 or follows_opening) and is_one_subject(tokens, count, plural, items):
            return count
        while end > 0 and not tokens[end] & COMMA and (is_set_off or tokens[end] & NAME):
            end = past_asides(tokens, end - 1, -1)
        if end <= 0 or not tokens[end] & COMMA:
            break
    return 0


def parsed_subjects(tokens, cue, parsed, to_first, style, items):
    """Read the subject that ends at `parsed`, and the phrases that the parse joins to it with `and`."""
    first, count = phrase_before(tokens, parsed + 1, style)[0], 0
    for i in range(cue - 1, max(-1, cue - LONGEST_OPENING), -1):
        is_listed = first <= i + to_first[i] <= parsed and not first <= i <= parsed and tokens[i] & NOUN > 0
        if i == parsed or is_listed:
            end = skip(tokens[:cue], i + 1, 1, CONTENT if style & HEAD_FIRST else tokens[i] & NAME)
            start, stop = phrase_before(tokens, end, style)
            items[count, START], items[count, END] = without_verb(tokens, start, stop, style), stop
            count += stop > start
    return count


def subjects(tokens, cue, parsed, to_first, style, plural, is_set_apart, items):
    """Read the subjects of a statement such as `X is a Y`, unless they name one particular thing (`her brother`).

    `parsed` is the last token of the subject that a parser found, or -1.
    """
    count = opening_subjects(tokens, cue, style, plural, items) if cue < LONGEST_OPENING else 0
    if not count and parsed >= 0:
        count = parsed_subjects(tokens, cue, parsed, to_first, style, items)
        count = count if count and is_one_subject(tokens, count, plural, items) else 0
    if not count:
        return 0
    start, stop = items[0, START], items[0, END]
    if not plural and tokens[stop - 1] & NAME:
        tokens[stop - 1] &= ~PLURAL  # Wales is
    if stop == 1 and tokens[cue] & VERB and not style:
        tokens[0] |= NOUN  # swimming is a sport
    determiner, said = at(tokens, skip(tokens, items[count - 1, START] - 1, -1, QUOTE)), any_of(tokens, start, stop)
    if determiner & (DETERMINER | POSSESSIVE) and not tokens[stop - 1] & NAME:
        return 0
    if determiner & DEFINITE and not said & NAME:
        # "The lion is" defines a kind where it opens a paragraph, has a gloss or is set apart. Else it is one lion.
        is_topic = tokens[start if style & HEAD_FIRST else stop - 1] & (TOPIC | VAGUE) or said & OF
        return count if (tokens[0] & NEW_LINE or at(tokens, stop) & OPEN or is_set_apart) and not is_topic else 0
    return 0 if stop - start == 1 and said & (TOPIC | NAME) == TOPIC and not determiner & ARTICLE and style else count


def apposed(tokens, cue, style, items):
    """Read the phrase that a remark such as `, which is a metal` describes, unless it could describe another one."""
    start, stop = phrase_before(tokens, past_asides(tokens, cue - 1, -1) + 1, style)
    before = skip(tokens, start - 1, -1, QUOTE)
    items[0, START], items[0, END] = start, stop
    if (
        stop == start
        or at(tokens, before) & COMMA
        or (at(tokens, before) & (ARTICLE | DETERMINER) and not tokens[stop - 1] & NAME)
    ):
        return 0
    if (style or (stop - start > 1 and at(tokens, before) & PREPOSITION)) and not tokens[stop - 1] & (NAME | IN_TERM):
        return 0  # in due course, a letter
    if style and at(tokens, before) & PREPOSITION:
        return 0
    before = skip(tokens, before, -1, ARTICLE)
    above = at(tokens, before - 1)
    return int(
        not (at(tokens, before) & PREPOSITION and above & (NOUN | QUOTE | NUMBER | CLOSE))
    )  # a town in Kent, a port
