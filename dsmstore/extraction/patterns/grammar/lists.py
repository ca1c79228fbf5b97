"""Lists of noun phrases, and the subjects of statements. Each fills `items` with starts and stops."""
# mypy: ignore-errors
# ruff: noqa: F403, F405

from .flags import *
from .names import opening_title
from .phrases import phrase_after, phrase_before, with_complement, without_verb
from .walking import any_of, at, past_asides, skip

MOST_REMARKS = 3  # between a subject and its verb
# Each item of `a cat, a dog, ...` is a cue too, so without these limits the time would grow with the square.
MOST_PREDICATES, LONGEST_OPENING = 20, 300


def shares_head(f, end, start, stop, style):
    """Whether the item that stops at `end` only modifies the head of the next, as in `ear and sinus infections`."""
    if style or stop - start < 2 or start != end + 1 or f[end - 1] & (PLURAL | NAME | IN_TERM) or f[stop - 1] & NAME:
        return False
    is_attribute = f[end - 1] & ATTRIBUTE > 0 or (f[stop - 1] & PLURAL > 0 and not f[end - 1] & HEAD)
    return f[end] & SLASH > 0 or (f[end] & CONJUNCTION > 0 and is_attribute)


def list_after(f, i, style, has_verb, is_predicate, items):
    """The number of phrases in the list that begins at i."""
    count = sure = 0
    last = False
    while count < MOST_PREDICATES or not is_predicate:
        start, stop = phrase_after(f, i, style, is_predicate)
        while stop > start and at(f, stop) & OF and f[stop - 1 if not style & HEAD_FIRST else start] & KIND:
            if is_predicate and at(f, stop + 1) & DEFINITE:
                break  # a genus of the rose family
            start, stop = phrase_after(f, stop + 1, style, False)  # a kind of bird
        if not is_predicate:
            stop = with_complement(f, start, stop, style)
        i = past_asides(f, stop, 1)
        following = at(f, i)
        if has_verb and following & NOUN and not style:
            return sure  # fish oil is no fish
        is_verb = following & (VERB | DOUBT | PARTICIPLE) and not (following & PARTICIPLE and (is_predicate or last))
        if stop == start or (count and has_verb and is_verb and not style & CAPITAL_NOUNS):
            return sure  # a new clause has begun
        if (
            count
            and not is_predicate
            and (f[stop - 1] ^ f[items[0, END] - 1]) & NAME
            and following & (PREPOSITION | ARTICLE)
        ):
            return sure  # they saw bands such as Blur and walked to the sea
        is_class = count and not is_predicate and not f[stop - 1] & NAME and f[stop - 1] & PLURAL
        if is_class and (following & DETERMINER or f[start - 1] & (DETERMINER | COUNTED) == DETERMINER):
            return count  # frogs and mammals such as; insects and other birds
        if f[stop - 1] & NAME and following & NOUN and not style:
            return sure  # Peters et al.
        if count and not is_predicate and shares_head(f, items[count - 1, END], start, stop, style):
            count -= 1
            sure = min(sure, count)
        items[count, START], items[count, END] = start, stop
        count += 1
        if count == 1 or last or following & (STOP | CLOSE):
            sure = count
        joint = skip(f, i + (following & COMMA > 0), 1, QUOTE)
        if following & SLASH and at(f, i + 1) & CONTENT:
            i += 1  # actin/myosin
        elif at(f, joint) & CONJUNCTION and not (last and joint > i):
            i, last = skip(f, joint + 1, 1, SLASH | CONJUNCTION), True
        elif following & COMMA and not last:
            i = joint
        else:
            if is_predicate and count > sure == 1 and stop - start > 1 and not (style or f[items[0, END] - 1] & HEAD):
                items[0, START], items[0, END] = start, stop  # a tough, flexible tissue that
            return sure
    return 0


def list_before(f, i, style, items):
    """The number of phrases in the list that ends at i, which come from the last; and the place before it."""
    count, before = 0, i
    while True:
        start, stop = phrase_before(f, past_asides(f, i, -1) + 1, style)
        i = skip(f, start - 1, -1, ARTICLE | DETERMINER | QUOTE)
        if stop == start:
            return count, before
        if count:
            differs, is_fronted = f[stop - 1] ^ f[items[0, END] - 1], f[0] & (PREPOSITION | PARTICIPLE | VERB)
            is_object = at(f, i) & PREPOSITION and not (style & HEAD_FIRST and at(f, i) & OF)
            if differs & NAME or (is_object and (is_fronted or differs & PLURAL)):
                return count, before  # in winter, dogs and other animals
        if count > MOST_PREDICATES and at(f, i) & CONJUNCTION and f[start - 1] & DETERMINER:
            return count, before  # an earlier `and other` has had the rest
        if style and not count and at(f, i) & PREPOSITION and at(f, i - 1) & NAME:
            return count, before  # Roemer in Flagstaff und andere
        if at(f, i) & OF and i == start - 1 and not f[stop - 1] & NAME and not style & CAPITAL_NOUNS:
            first = phrase_before(f, i, style)[0]
            if first < i and not any_of(f, first, i) & (NAME | KIND | VAGUE | (0 if style else PLURAL)):
                start, i = first, skip(f, first - 1, -1, ARTICLE | DETERMINER | QUOTE)  # loss of appetite
        items[count, START], items[count, END] = without_verb(f, start, stop, style), stop
        count, before = count + 1, i
        i -= style & HEAD_FIRST > 0 and at(f, i) & OF > 0 and at(f, i - 1) & COMMA > 0  # des pommes, des poires
        if not at(f, i) & (COMMA | CONJUNCTION | SLASH):
            return count, before
        i = skip(f, i, -1, COMMA | CONJUNCTION | SLASH)


def is_one_subject(f, count, plural, items):
    """`Paris, Texas` is no list, and `Romeo and Juliet is` has one subject."""
    joint = at(f, skip(f, items[0, START] - 1, -1, ARTICLE | QUOTE))
    return count == 1 or (joint & CONJUNCTION > 0 and (plural or joint & OR > 0 or f[items[0, END] - 1] & PLURAL > 0))


def opening_subjects(f, cue, style, plural, items):
    """The number of phrases that open the sentence, with only remarks between them and the cue."""
    end = skip(f, cue - 1, -1, ADVERB)
    is_set_off = at(f, past_asides(f, end, -1)) & COMMA
    for _ in range(MOST_REMARKS + 1):
        end = past_asides(f, skip(f, past_asides(f, end, -1), -1, COMMA), -1)
        title = -1 if plural else opening_title(f, end)
        if title >= 0:
            for i in range(title, end + 1):
                f[i] = CONTENT | NOUN | NAME | f[i] & (CAPITAL | NEW_LINE)
            items[0, START], items[0, END] = title, end + 1
            return 1
        count, before = list_before(f, end, style, items)
        follows_opening = at(f, before) & COMMA and f[0] & (PREPOSITION | ADVERB | PAST) and not f[0] & NAME
        if follows_opening and is_set_off:
            follows_opening = before < LONGEST_ASIDE and not any_of(f, 0, before) & COMMA
        if count and (before < 0 or follows_opening) and is_one_subject(f, count, plural, items):
            return count
        while end > 0 and not f[end] & COMMA and (is_set_off or f[end] & NAME):
            end = past_asides(f, end - 1, -1)
        if end <= 0 or not f[end] & COMMA:
            break
    return 0


def parsed_subjects(f, cue, parsed, to_first, style, items):
    """The number of phrases that a parse lists with the one that ends at `parsed`. They come from the last."""
    first, count = phrase_before(f, parsed + 1, style)[0], 0
    for i in range(cue - 1, max(-1, cue - LONGEST_OPENING), -1):
        is_listed = first <= i + to_first[i] <= parsed and not first <= i <= parsed and f[i] & NOUN > 0
        if i == parsed or is_listed:
            end = skip(f[:cue], i + 1, 1, CONTENT if style & HEAD_FIRST else f[i] & NAME)
            start, stop = phrase_before(f, end, style)
            items[count, START], items[count, END] = without_verb(f, start, stop, style), stop
            count += stop > start
    return count


def subjects(f, cue, parsed, to_first, style, plural, is_set_apart, items):
    """The number of phrases that a statement is about. `parsed` is the last token of the first, if a parse tells."""
    count = opening_subjects(f, cue, style, plural, items) if cue < LONGEST_OPENING else 0
    if not count and parsed >= 0:
        count = parsed_subjects(f, cue, parsed, to_first, style, items)
        count = count if count and is_one_subject(f, count, plural, items) else 0
    if not count:
        return 0
    start, stop = items[0, START], items[0, END]
    if not plural and f[stop - 1] & NAME:
        f[stop - 1] &= ~PLURAL  # Wales is
    if stop == 1 and f[cue] & VERB and not style:
        f[0] |= NOUN  # swimming is a sport
    determiner, said = at(f, skip(f, items[count - 1, START] - 1, -1, QUOTE)), any_of(f, start, stop)
    if determiner & (DETERMINER | POSSESSIVE) and not f[stop - 1] & NAME:
        return 0
    if determiner & DEFINITE and not said & NAME:
        # "The lion is" defines a kind where it opens a paragraph, has a gloss or is set apart. Else it is one lion.
        is_topic = f[start if style & HEAD_FIRST else stop - 1] & (TOPIC | VAGUE) or said & OF
        return count if (f[0] & NEW_LINE or at(f, stop) & OPEN or is_set_apart) and not is_topic else 0
    return 0 if stop - start == 1 and said & (TOPIC | NAME) == TOPIC and not determiner & ARTICLE and style else count


def apposed(f, cue, style, items):
    """The phrase that a remark such as `, which is a metal` is about, if it is the only one that can be."""
    start, stop = phrase_before(f, past_asides(f, cue - 1, -1) + 1, style)
    before = skip(f, start - 1, -1, QUOTE)
    items[0, START], items[0, END] = start, stop
    if stop == start or at(f, before) & COMMA or (at(f, before) & (ARTICLE | DETERMINER) and not f[stop - 1] & NAME):
        return 0
    if (style or (stop - start > 1 and at(f, before) & PREPOSITION)) and not f[stop - 1] & (NAME | IN_TERM):
        return 0  # in due course, a letter
    if style and at(f, before) & PREPOSITION:
        return 0
    before = skip(f, before, -1, ARTICLE)
    above = at(f, before - 1)
    return int(not (at(f, before) & PREPOSITION and above & (NOUN | QUOTE | NUMBER | CLOSE)))  # a town in Kent, a port
