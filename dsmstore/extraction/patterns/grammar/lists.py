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
# Each item of "a cat, a dog, ..." is a cue too, so without these limits the time would grow with the square.
MOST_PREDICATES, LONGEST_OPENING = 20, 300


def shares_head(tokens, end, start, stop, style):
    """Whether the item that stops at `end` only modifies the head of the next, as in "ear and sinus infections"."""
    if style != ENGLISH or stop - start < 2 or start != end + 1:
        return False
    if tokens[end - 1] & (PLURAL | NAME | IN_TERM) or tokens[stop - 1] & NAME:
        return False
    is_attribute = tokens[end - 1] & ATTRIBUTE > 0 or (tokens[stop - 1] & PLURAL > 0 and not tokens[end - 1] & HEAD)
    return tokens[end] & SLASH > 0 or (tokens[end] & CONJUNCTION > 0 and is_attribute)


def list_after(tokens, i, style, has_verb, is_predicate, items):
    """Read the list that begins at i, such as "dogs, cats and horses".

    `has_verb` says that the clause has its verb already, so another verb starts a new clause. `is_predicate` says
    that the list follows `is`. Of the `count` phrases read so far, the first `sure` are known to be items. The others
    count only once an `and` or a stop closes the list: in "dogs, cats ran", `cats` is no item.
    """
    count = sure = 0
    is_last = False  # whether `and` or `or` came before this item
    while count < MOST_PREDICATES or not is_predicate:
        start, stop = phrase_after(tokens, i, style, is_predicate)
        while stop > start and at(tokens, stop) & OF and tokens[start if style & HEAD_FIRST else stop - 1] & KIND:
            if is_predicate and at(tokens, stop + 1) & DEFINITE:
                break  # "is a genus of the rose family": keep `genus`
            start, stop = phrase_after(tokens, stop + 1, style, False)  # "a kind of bird": take `bird`
        if not is_predicate:
            stop = with_complement(tokens, start, stop, style)
        i = past_asides(tokens, stop, 1)
        following = at(tokens, i)
        if has_verb and following & NOUN and style == ENGLISH:
            return sure  # "fish oil" is no fish
        is_description = following & PARTICIPLE and (is_predicate or is_last)
        verb_follows = following & (VERB | MODAL | PARTICIPLE) and not is_description
        if stop == start or (count and has_verb and verb_follows and not style & CAPITAL_NOUNS):
            return sure  # a new clause has begun
        is_later_example, is_name = count and not is_predicate, tokens[stop - 1] & NAME
        if is_later_example and is_name != tokens[items[0, END] - 1] & NAME and following & (PREPOSITION | ARTICLE):
            return sure  # "they saw bands such as Blur and walked to the sea": `walked` is unlike the first item
        is_class = is_later_example and not is_name and tokens[stop - 1] & PLURAL
        if is_class and (following & DETERMINER or tokens[start - 1] & (DETERMINER | NUMERAL) == DETERMINER):
            return count  # "frogs and mammals such as", "insects and other birds": this plural starts a new statement
        if is_name and following & NOUN and style == ENGLISH:
            return sure  # "Peters et al." is a citation
        if is_later_example and shares_head(tokens, items[count - 1, END], start, stop, style):
            count -= 1
            sure = min(sure, count)
        items[count, START], items[count, END] = start, stop
        count += 1
        if count == 1 or is_last or following & (STOP | CLOSE):
            sure = count
        # Move on to the next item, if a slash, a conjunction or a comma leads to one.
        joint = skip(tokens, i + (following & COMMA > 0), 1, QUOTE)
        if following & SLASH and at(tokens, i + 1) & CONTENT:
            i += 1
        elif at(tokens, joint) & CONJUNCTION and not (is_last and joint > i):
            i, is_last = skip(tokens, joint + 1, 1, SLASH | CONJUNCTION), True
        elif following & COMMA and not is_last:
            i = joint
        else:
            ends_in_phrase = is_predicate and count > sure == 1 and stop - start > 1
            if ends_in_phrase and style == ENGLISH and not tokens[items[0, END] - 1] & HEAD:
                items[0, START], items[0, END] = start, stop  # "is a tough, flexible tissue": `tough` was no item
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
            differences = tokens[stop - 1] ^ tokens[items[0, END] - 1]  # from the classes of the last item
            has_opening = tokens[0] & (PREPOSITION | PARTICIPLE | VERB)
            is_object = at(tokens, i) & PREPOSITION and not (style & HEAD_FIRST and at(tokens, i) & OF)
            if differences & NAME or (is_object and (has_opening or differences & PLURAL)):
                return count, before  # "In winter, dogs and other animals": `winter` is no item
        if count > MOST_PREDICATES and at(tokens, i) & CONJUNCTION and tokens[start - 1] & DETERMINER:
            return count, before  # the items before this one belong to an earlier `and other`
        if style != ENGLISH and not count and at(tokens, i) & PREPOSITION and at(tokens, i - 1) & NAME:
            return count, before  # "Roemer in Flagstaff und andere": `Flagstaff` only describes the item
        if at(tokens, i) & OF and i == start - 1 and not tokens[stop - 1] & NAME and not style & CAPITAL_NOUNS:
            first, no_part = phrase_before(tokens, i, style)[0], NAME | KIND | VAGUE | PLURAL * (style == ENGLISH)
            if first < i and not any_of(tokens, first, i) & no_part:  # "loss of appetite" is one item
                start, i = first, skip(tokens, first - 1, -1, ARTICLE | DETERMINER | QUOTE)
        items[count, START], items[count, END] = without_verb(tokens, start, stop, style), stop
        count, before = count + 1, i
        if style & HEAD_FIRST and at(tokens, i) & OF and at(tokens, i - 1) & COMMA:
            i -= 1  # "des pommes, des poires": here `des` is an article
        if not at(tokens, i) & (COMMA | CONJUNCTION | SLASH):
            return count, before
        i = skip(tokens, i, -1, COMMA | CONJUNCTION | SLASH)


def is_one_subject(tokens, count, plural, items):
    """Whether a list can be the subject of its verb. "Paris, Texas is" and "Romeo and Juliet is" are not lists."""
    joint = at(tokens, skip(tokens, items[0, START] - 1, -1, ARTICLE | QUOTE))
    agrees = plural or joint & OR > 0 or tokens[items[0, END] - 1] & PLURAL > 0
    return count == 1 or (joint & CONJUNCTION > 0 and agrees)


def opening_subjects(tokens, cue, style, plural, items):
    """Read the subjects that open the sentence, skipping remarks before the cue: "Ann (born 1990), of York, is"."""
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
        has_opening = tokens[0] & (PREPOSITION | ADVERB | PAST) and not tokens[0] & NAME  # such as "In botany,"
        follows_opening = has_opening and at(tokens, before) & COMMA
        if follows_opening and is_set_off:
            follows_opening = before < LONGEST_ASIDE and not any_of(tokens, 0, before) & COMMA
        if count and (before < 0 or follows_opening) and is_one_subject(tokens, count, plural, items):
            return count
        # That was a remark, so try again before the comma that starts it.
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


def subjects(tokens, cue, parsed, to_first, style, plural, is_about_kind, items):
    """Read the subjects of a statement such as "X is a Y", unless they name one particular thing (`her brother`).

    `parsed` is the last token of the subject that a parser found, or -1. `is_about_kind` says that the rest of the
    sentence reads like a definition.
    """
    count = opening_subjects(tokens, cue, style, plural, items) if cue < LONGEST_OPENING else 0
    if not count and parsed >= 0:
        count = parsed_subjects(tokens, cue, parsed, to_first, style, items)
        count = count if count and is_one_subject(tokens, count, plural, items) else 0
    if not count:
        return 0
    start, stop = items[0, START], items[0, END]
    if not plural and tokens[stop - 1] & NAME:
        tokens[stop - 1] &= ~PLURAL  # "Wales is": the verb shows that it is no plural
    if stop == 1 and tokens[cue] & VERB and style == ENGLISH:
        tokens[0] |= NOUN  # "Swimming is a sport": a subject is a noun, whatever its ending
    determiner, subject = at(tokens, skip(tokens, items[count - 1, START] - 1, -1, QUOTE)), any_of(tokens, start, stop)
    if determiner & (DETERMINER | POSSESSIVE) and not tokens[stop - 1] & NAME:
        return 0
    if determiner & DEFINITE and not subject & NAME:
        # "The lion is" may be about one lion. It is about the kind if it opens a paragraph or has a remark in brackets.
        is_topic = tokens[start if style & HEAD_FIRST else stop - 1] & (TOPIC | VAGUE) or subject & OF
        return count if (tokens[0] & NEW_LINE or at(tokens, stop) & OPEN or is_about_kind) and not is_topic else 0
    is_bare_topic = stop - start == 1 and subject & (TOPIC | NAME) == TOPIC and not determiner & ARTICLE
    return 0 if is_bare_topic and style != ENGLISH else count


def apposed(tokens, cue, style, items):
    """Read the phrase that a remark such as ", which is a metal" describes, unless it could describe another one."""
    start, stop = phrase_before(tokens, past_asides(tokens, cue - 1, -1) + 1, style)
    items[0, START], items[0, END] = start, stop
    before_at = skip(tokens, start - 1, -1, QUOTE)
    before, last = at(tokens, before_at), at(tokens, stop - 1)
    if stop == start or before & COMMA or (before & (ARTICLE | DETERMINER) and not last & NAME):
        return 0
    if (style != ENGLISH or (stop - start > 1 and before & PREPOSITION)) and not last & (NAME | IN_TERM):
        return 0  # "in due course, a letter": a course is no letter
    if style != ENGLISH and before & PREPOSITION:
        return 0
    link_at = skip(tokens, before_at, -1, ARTICLE)
    if at(tokens, link_at) & PREPOSITION and at(tokens, link_at - 1) & (NOUN | QUOTE | NUMBER | CLOSE):
        return 0  # "a town in Kent, a port": the port may be the town
    return 1
