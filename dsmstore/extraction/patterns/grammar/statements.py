"""The pairs that each cue of a passage states."""
# mypy: ignore-errors
# ruff: noqa: F403, F405

from .flags import *
from .hypernyms import enumerates, hypernym_before, is_preposition, opening_hypernym, picks_out, title_before
from .lists import apposed, list_after, list_before, subjects
from .names import read_in_context
from .phrases import as_hypernym, as_hyponym
from .walking import add_row, any_of, at, end_of_remark, is_indefinite, past_asides, skip


def partner_of(f, partners, base, cue, start, stop):
    """The noun before the cue that a parse ties a phrase to, perhaps by way of `kind` or `one`, or -1."""
    for i in range(stop - 1, start - 1 if len(partners) else stop, -1):
        partner = partners[base + i] - base
        for _ in range(3):
            if cue <= partner < len(f):
                partner = partners[base + partner] - base
        if 0 <= partner < cue and f[partner] & NOUN:
            return min(skip(f, partner + 1, 1, NAME), cue) - 1 if f[partner] & NAME else partner
    return -1


def is_asserted(f, cue, after, traits, clause, earlier, whole):
    """What is negated, supposed, doubted or asked is not. The last three have the classes of those stretches."""
    if clause & NEGATION or (after > cue and f[cue] & f[after - 1] & NAME):
        return False
    if not traits & (SUBJECT | OPENS):
        return True  # examples hold whatever is said of them
    is_auxiliary = (
        traits & SUBJECT and f[after - 1] & VERB and at(f, skip(f, after, 1, ADVERB)) & (PAST | GERUND | NUMBER)
    )  # are using
    return not ((traits & SUBJECT and earlier & (DOUBT | NEGATION)) or whole & (CONDITION | QUESTION) or is_auxiliary)


def is_clause(f, start, end):
    """Whether a list item is a clause, such as `Cables are cut` or `Open the door`. Its first phrase stops at `end`."""
    has_verb = any_of(f, start, end_of_remark(f, start)) & (VERB | DOUBT) > 0
    has_object = at(f, end) & (ARTICLE | DETERMINER | PRONOUN) > 0 and not at(f, end) & RELATIVE
    return has_object or (has_verb and not at(f, end) & (RELATIVE | PREPOSITION | OPEN))


def examples(f, cue, after, traits, clause, partner, style, left, right, rights):
    """For a pattern whose hypernym comes first: put that in `left`. Give the number of examples, and the reading."""
    end, reading, plural = right[rights - 1, END], 0, traits & WANTS_PLURAL
    is_item = f[after - 1] & INTRODUCES > 0
    if is_item and is_clause(f, after, end):
        return 0, 0
    if traits & WHOLE_LIST and not is_item:
        closer = at(f, past_asides(f, end, 1))
        said = any_of(f, after, end)
        is_list = rights > 1 and (said & CONJUNCTION or (rights > 2 and not said & NAME))  # (Roche, Basel, Switzerland)
        if not is_list or not closer & (CLOSE if f[cue] & OPEN else STOP):
            return 0, 0
        if traits & OPENS and not enumerates(f, cue, after, right, rights):
            return 0, 0
    if traits & OPENS:
        start, stop = opening_hypernym(f, cue, style, traits)
        reading = DEFINITION * (traits & DEFINES > 0)
    elif traits & APPOSED:
        rights = rights if f[cue - 1] & PLURAL else 1
        start, stop = title_before(f, cue, skip(f, right[rights - 1, END], 1, QUOTE), clause)
        if f[cue - 1] & PLURAL and rights == 1:
            return 0, 0
    else:
        if traits & MAY_BE_VERB and (f[after - 1] & VERB or not is_preposition(f, cue, after, clause, end, style)):
            return 0, 0
        start, stop, is_sure, is_kind = hypernym_before(f, cue, partner, style, traits)
        is_announced = (
            is_kind or start == 0 or at(f, start - 1) & (NUMBER | DETERMINER) or any_of(f, after, end) & QUOTE
        )
        if traits & WHOLE_LIST and not (is_sure and (is_announced or is_item)):
            return 0, 0  # a bracket may hold anything, unless "three metals" or the like comes first
        reading, plural = UNSURE_ATTACHMENT * (not is_sure), plural and not is_kind
        if clause & VERB and at(f, start - 1) & COMMA and at(f, start - 2) & NOUN:
            rights = 1  # they sell tea, fruits such as figs, and bread
    if traits & SINGLE:
        following = at(f, skip(f, right[0, END], 1, QUOTE))
        is_object = f[after] & (DEFINITE | DETERMINER) and not at(f, after + 1) & NAME
        if following & (ARTICLE | POSSESSIVE) or (is_object and not clause & VERB and not traits & OPENS):
            return 0, 0  # a critic called the album a triumph
        rights = 1
    left[0, START], left[0, END] = as_hypernym(f, start, stop, style, plural)
    left[1, START] = start  # of the whole phrase
    return rights, reading


def only_classifies(f, cue, after, style, plural):
    """Whether a sentence is no more than `The oak is a tree.` or `Les chiens sont des animaux.`"""
    is_short = cue == 2 and after + 2 == len(f) and f[after + 1] & STOP > 0
    return is_short and (style & HEAD_FIRST > 0 if plural else is_indefinite(f[after - 1]))


def is_glossary_entry(f, cue, after, start, stop):
    """Whether a line is a term and then its definition, as in `Nacelle: the housing at the top of a tower`.

    `start` and `stop` bound the first noun phrase of the definition.
    """
    term_end = past_asides(f, cue - 1, -1) + 1
    no_term = VERB | CAPTION | STOP | COMMA | ARTICLE | DETERMINER | PRONOUN | CONJUNCTION | SUBORDINATOR
    if not f[0] & NEW_LINE or term_end > LONGEST_PHRASE or any_of(f, 0, term_end) & no_term or f[after] & GLUED:
        return False
    if f[stop - 1] & (PLURAL | UNMARKED) == PLURAL and not any_of(f, 0, term_end) & PLURAL:
        return False  # Timeout: the server stops
    for i in range(after, min(len(f), stop + LONGEST_ASIDE)):
        if f[i] & (SUBORDINATOR | STOP):
            break
        if f[i] & (VERB | DOUBT) and not f[i - 1] & PREPOSITION:
            return False  # Timeout: the default is five seconds
    is_described = at(f, stop) & (RELATIVE | PARTICIPLE | PREPOSITION) > 0
    return not any_of(f, after, start) & (DETERMINER | NUMBER) and (is_described or is_indefinite(f[after]))


def predicates(f, cue, after, traits, clause, partner, to_first, style, left, right, rights):
    """For a pattern whose hypernyms come last: put the hyponyms in `left`. Give how many of each, and the reading."""
    first_end, plural = right[0, END], traits & WANTS_PLURAL
    if traits & GLOSSARY and not is_glossary_entry(f, cue, after, right[0, START], first_end):
        return 0, 0, 0
    if not traits & (SUBJECT | SINGLE):
        is_shared = rights > 1 and right[0, END] - right[0, START] == 1 and not f[first_end - 1] & PLURAL
        begins_clause = clause & VERB and at(f, first_end) & VERB and not style  # some make it and other cells do not
        return list_before(f, cue - 1, style, left)[0] * (not (is_shared or begins_clause)), 1, 0
    if f[cue] & (COMMA | OPEN) and not any_of(f, cue, after) & VERB:
        following = at(f, past_asides(f, first_end, 1))
        is_listed = rights > 1 or following & CONJUNCTION or not f[0] & CAPITAL  # a lion, a tiger and a bear
        if f[cue] & COMMA and following & (VERB | DOUBT):
            return 0, 0, 0  # in a storm, a ship sinks
        is_item = following & COMMA or at(f, end_of_remark(f, after) + 1) & CONJUNCTION
        if style & CAPITAL_NOUNS and any_of(f, after, end_of_remark(f, after)) & VERB:
            return 0, 0, 0  # der Plan, ein Haus zu bauen
        if is_listed or (traits & SINGLE and f[cue] & COMMA and (is_item or not clause & (VERB | PAST))):
            return 0, 0, 0
    if traits & SINGLE:
        return apposed(f, cue, style, left), rights, 0
    if plural and (rights > 1 + (f[first_end - 1] & PLURAL > 0) or picks_out(f, cue)):
        return 0, 0, 0  # the symptoms are fever and chills
    is_set_apart = at(f, first_end) & (RELATIVE | PARTICIPLE) > 0 or any_of(f, after, right[0, START]) & KIND > 0
    is_passive = at(f, first_end) & PARTICIPLE and not f[first_end - 1] & HEAD  # is elsewhere known
    is_bare = f[after - 1] & VERB and not plural  # with no article, it may be an adjective: "is green"
    may_be_adjective = style and plural and f[after - 1] & VERB and first_end - right[0, START] == 1  # sono vicini a
    if may_be_adjective and (f[after] & ADVERB or not (is_set_apart or at(f, first_end) & (OF | STOP))):
        return 0, 0, 0
    if is_bare and (right[0, START] > after or rights > 1 or not (is_set_apart or at(f, first_end) & OF)):
        return 0, 0, 0
    if is_bare and (any_of(f, after, first_end) & (PLURAL | NAME | PARTICIPLE) or is_passive):
        return 0, 0, 0
    is_of_kind = is_set_apart or only_classifies(f, cue, after, style, plural)
    lefts = subjects(f, cue, partner, to_first, style, plural, is_of_kind, left)
    rights -= rights > 1 and f[right[rights - 1, START]] & PAST > 0  # is a singer and studied music
    # A definition opens a paragraph, or else speaks of any one of its kind or goes on to set it apart.
    opens = lefts > 0 and skip(f, 0, 1, ARTICLE | QUOTE) >= left[lefts - 1, START]
    is_general = f[0] & NEW_LINE or is_indefinite(f[0]) or is_set_apart
    return lefts, rights, DEFINITION * (traits & DEFINES > 0 and opens and is_general > 0)


def vagueness(f, start, stop, first, last):
    """The reading flags for a pair whose hyponym or hypernym is a single vague noun."""
    is_vague = last - first == 1 and f[first] & VAGUE > 0
    is_relation = is_vague and at(f, last) & OF > 0 and first > start
    return VAGUE_NOUN * (is_vague or (stop - start == 1 and f[start] & VAGUE > 0)) | RELATION * is_relation


def predicated_class(f, j, count, traits, style, right):
    """The hypernym in one item of a list of predicates."""
    start, stop = right[j, START], right[j, END]
    last = f[stop - 1]
    is_modified = right[count - 1, END] - right[count - 1, START] > 1
    if j < count - 1 and is_modified and not (style or last & HEAD or f[right[j + 1, START] - 1] & ARTICLE):
        return start, start  # a rock and pop singer
    plural = traits & WANTS_PLURAL and not at(f, start - 1) & OF
    if j and not plural and last & (PLURAL | UNMARKED) == PLURAL:
        return start, start  # is a singer and plays
    return as_hypernym(f, start, stop, style, plural)


def reading_of(f, start, stop, item):
    """What a hyponym's own shape says of its statement."""
    reading = OF_NAME if f[stop - 1] & NAME else OF_PHRASE * (stop - start > 1)
    is_cut = at(f, stop) & (PREPOSITION | SUBORDINATOR | PARTICIPLE) and not f[stop - 1] & NAME
    return reading | LATER_ITEM * (item > 0) | CUT_SHORT * (is_cut > 0)


def find_pairs(classes, starts, partners, to_firsts, cues, prefixes, style, left, right, found):
    """Fill rows of `found`, and give their number. `left` and `right` are room for two lists.

    `prefixes` has the bits of the prefixes that end at each token. `partners` has, for a parsed noun, the one that it
    depends on or is said of, and `to_firsts` the step from each item of a parsed list to the one that heads it.
    """
    count, sentence, scanned, clause, earlier, whole = 0, -1, 0, 0, 0, 0
    for number in range(len(cues)):
        base, traits = starts[cues[number, SENTENCE]], cues[number, TRAITS]
        f = classes[base : starts[cues[number, SENTENCE] + 1]]
        cue, after = cues[number, CUE_START] - base, cues[number, CUE_STOP] - base
        if cues[number, SENTENCE] != sentence:
            read_in_context(f, style)
            sentence, scanned, clause, earlier, whole = cues[number, SENTENCE], 0, 0, 0, any_of(f, 0, len(f))
        while scanned < cue:
            beyond = past_asides(f, scanned, 1) if f[scanned] & OPEN else scanned
            if scanned < beyond <= cue:
                scanned = beyond
                continue
            clause = 0 if f[scanned] & (SUBORDINATOR | STOP) else clause | f[scanned]
            earlier |= f[scanned]
            scanned += 1
        if not is_asserted(f, cue, after, traits, clause, earlier, whole):
            continue
        has_verb = clause & VERB > 0 or traits & (SUBJECT | OPENS) > 0 or f[cue] & VERB > 0
        is_first = traits & HYPERNYM_FIRST > 0
        rights = list_after(f, after, style, has_verb, not is_first, right)
        if not rights:
            continue
        partner = partner_of(f, partners, base, cue, right[0, START], right[0, END])
        if is_first:
            narrow, reading = examples(f, cue, after, traits, clause, partner, style, left, right, rights)
            hyponyms, broad, start = right, 1, left[1, START]
            if (
                narrow
                and traits & PREFIXED
                and not (start > 0 and prefixes[base + start - 1] >> cues[number, PREFIX_BIT] & 1)
            ):
                continue
        else:
            to_first = to_firsts[base : base + len(f)]
            narrow, broad, reading = predicates(
                f, cue, after, traits, clause, partner, to_first, style, left, right, rights
            )
            hyponyms = left
        for j in range(broad if narrow else 0):
            first, last = (
                (left[0, START], left[0, END]) if is_first else predicated_class(f, j, broad, traits, style, right)
            )
            size = last - left[1, START] if is_first else right[j, END] - right[j, START]
            for i in range(narrow if last > first else 0):
                start, stop = as_hyponym(f, hyponyms[i, START], hyponyms[i, END], style)
                if stop > start and (f[stop - 1] & (NAME | NUMBER) or not traits & APPOSED):
                    read = reading | reading_of(f, start, stop, i + j) | NARROWED * (size > last - first)
                    read |= vagueness(f, start, stop, first, last)
                    count = add_row(found, count, base + start, base + stop, base + first, base + last, number, read)
    return count
