"""The grammar's entry point, `find_pairs`, and the two ways to read a cue: `examples` and `predicates`."""
# mypy: ignore-errors
# ruff: noqa: F403, F405

from .flags import *
from .hypernyms import enumerates, hypernym_before, is_preposition, opening_hypernym, picks_out, title_before
from .lists import apposed, list_after, list_before, subjects
from .names import read_in_context
from .phrases import as_hypernym, as_hyponym
from .walking import add_row, any_of, at, end_of_remark, is_indefinite, past_asides, skip


def partner_of(tokens, partners, base, cue, start, stop):
    """The noun before the cue that a parse links a phrase to, perhaps through `kind` or `one`. Otherwise -1."""
    for i in range(stop - 1, start - 1 if len(partners) else stop, -1):
        partner = partners[base + i] - base
        for _ in range(3):
            if cue <= partner < len(tokens):
                partner = partners[base + partner] - base
        if 0 <= partner < cue and tokens[partner] & NOUN:
            return min(skip(tokens, partner + 1, 1, NAME), cue) - 1 if tokens[partner] & NAME else partner
    return -1


def is_asserted(tokens, cue, after, traits, clause, earlier, whole):
    """Whether the sentence claims the statement, and does not negate, suppose, doubt or ask it.

    `clause`, `earlier` and `whole` hold the flags of the cue's clause, of all before the cue, and of the sentence.
    """
    if clause & NEGATION or (after > cue and tokens[cue] & tokens[after - 1] & NAME):
        return False
    if traits & GLOSSARY or not traits & (SUBJECT | OPENS):
        return True  # examples and glossary entries hold, whatever the rest of the sentence says
    is_auxiliary = (
        traits & SUBJECT
        and tokens[after - 1] & VERB
        and at(tokens, skip(tokens, after, 1, ADVERB)) & (PAST | GERUND | NUMBER)
    )  # are using
    return not ((traits & SUBJECT and earlier & (DOUBT | NEGATION)) or whole & (CONDITION | QUESTION) or is_auxiliary)


def is_clause(tokens, start, end):
    """Whether a list item is a clause, such as `Cables are cut` or `Open the door`. Its first phrase stops at `end`."""
    has_verb = any_of(tokens, start, end_of_remark(tokens, start)) & (VERB | DOUBT) > 0
    has_object = at(tokens, end) & (ARTICLE | DETERMINER | PRONOUN) > 0 and not at(tokens, end) & RELATIVE
    return has_object or (has_verb and not at(tokens, end) & (RELATIVE | PREPOSITION | OPEN))


def examples(tokens, cue, after, traits, clause, partner, style, left, right, rights):
    """Read a pattern such as `animals such as dogs`, and put its hypernym in `left`.

    `right` has `rights` phrases already. Return how many of them are hyponyms, and the reading flags.
    """
    end, reading, plural = right[rights - 1, END], 0, traits & WANTS_PLURAL
    is_item = tokens[after - 1] & INTRODUCES > 0
    if is_item and is_clause(tokens, after, end):
        return 0, 0
    if traits & WHOLE_LIST and not is_item:
        closer = at(tokens, past_asides(tokens, end, 1))
        said = any_of(tokens, after, end)
        is_list = rights > 1 and (said & CONJUNCTION or (rights > 2 and not said & NAME))  # (Roche, Basel, Switzerland)
        if not is_list or not closer & (CLOSE if tokens[cue] & OPEN else STOP):
            return 0, 0
        if traits & OPENS and not enumerates(tokens, cue, after, right, rights):
            return 0, 0
    if traits & OPENS:
        start, stop = opening_hypernym(tokens, cue, style, traits)
        reading = DEFINITION * (traits & DEFINES > 0)
    elif traits & APPOSED:
        rights = rights if tokens[cue - 1] & PLURAL else 1
        start, stop = title_before(tokens, cue, skip(tokens, right[rights - 1, END], 1, QUOTE), clause)
        if tokens[cue - 1] & PLURAL and rights == 1:
            return 0, 0
    else:
        may_be_verb = traits & MAY_BE_VERB and not is_item
        if may_be_verb and (tokens[after - 1] & VERB or not is_preposition(tokens, cue, after, clause, end, style)):
            return 0, 0
        start, stop, is_sure, is_kind = hypernym_before(tokens, cue, partner, style, traits)
        is_announced = (
            is_kind or start == 0 or at(tokens, start - 1) & (NUMBER | DETERMINER) or any_of(tokens, after, end) & QUOTE
        )
        if traits & WHOLE_LIST and not (is_sure and (is_announced or is_item)):
            return 0, 0  # a bracket may hold anything, unless "three metals" or the like comes first
        reading, plural = UNSURE_ATTACHMENT * (not is_sure), plural and not is_kind
        if clause & VERB and at(tokens, start - 1) & COMMA and at(tokens, start - 2) & NOUN:
            rights = 1  # they sell tea, fruits such as figs, and bread
    if traits & SINGLE:
        following = at(tokens, skip(tokens, right[0, END], 1, QUOTE))
        is_object = tokens[after] & (DEFINITE | DETERMINER) and not at(tokens, after + 1) & NAME
        if following & (ARTICLE | POSSESSIVE) or (is_object and not clause & VERB and not traits & OPENS):
            return 0, 0  # a critic called the album a triumph
        rights = 1
    left[0, START], left[0, END] = as_hypernym(tokens, start, stop, style, plural)
    left[1, START] = start  # of the whole phrase
    return rights, reading


def only_classifies(tokens, cue, after, style, plural):
    """Whether a sentence is no more than `The oak is a tree.` or `Les chiens sont des animaux.`"""
    is_short = cue == 2 and after + 2 == len(tokens) and tokens[after + 1] & STOP > 0
    return is_short and (style & HEAD_FIRST > 0 if plural else is_indefinite(tokens[after - 1]))


def is_glossary_entry(tokens, cue, after, start, stop):
    """Whether a line is a term and then its definition, as in `Nacelle: the housing at the top of a tower`.

    `start` and `stop` bound the first noun phrase of the definition.
    """
    term_end = past_asides(tokens, cue - 1, -1) + 1
    no_term = VERB | STOP | COMMA | ARTICLE | DETERMINER | PRONOUN | CONJUNCTION | SUBORDINATOR
    if (
        not tokens[0] & NEW_LINE
        or term_end > LONGEST_PHRASE
        or any_of(tokens, 0, term_end) & no_term
        or tokens[after] & GLUED
    ):
        return False
    if tokens[0] & CAPTION and (term_end == 1 or tokens[1] & (NUMBER | LABEL)):
        return False  # Figure 2: a view of the tower
    if tokens[stop - 1] & (PLURAL | UNMARKED) == PLURAL and not any_of(tokens, 0, term_end) & PLURAL:
        return False  # Timeout: the server stops
    for i in range(after, min(len(tokens), stop + LONGEST_ASIDE)):
        if tokens[i] & (SUBORDINATOR | STOP):
            break
        if tokens[i] & (VERB | DOUBT) and not tokens[i - 1] & PREPOSITION:
            return False  # Timeout: the default is five seconds
    if at(tokens, stop) & RELATIVE:
        return True  # any object that
    is_described = at(tokens, stop) & (PARTICIPLE | PREPOSITION) > 0
    return not any_of(tokens, after, start) & (DETERMINER | NUMBER) and (is_described or is_indefinite(tokens[after]))


def predicates(tokens, cue, after, traits, clause, partner, to_first, style, left, right, rights):
    """Read a pattern such as `a dog is an animal` or `dogs and other animals`, and put its hyponyms in `left`.

    Return the number of hyponyms, how many of the `rights` phrases in `right` are hypernyms, and the reading flags.
    """
    first_end, plural = right[0, END], traits & WANTS_PLURAL
    if traits & GLOSSARY and not is_glossary_entry(tokens, cue, after, right[0, START], first_end):
        return 0, 0, 0
    if not traits & (SUBJECT | SINGLE):
        is_shared = rights > 1 and right[0, END] - right[0, START] == 1 and not tokens[first_end - 1] & PLURAL
        begins_clause = (
            clause & VERB and at(tokens, first_end) & VERB and not style
        )  # some make it and other cells do not
        return list_before(tokens, cue - 1, style, left)[0] * (not (is_shared or begins_clause)), 1, 0
    if tokens[cue] & (COMMA | OPEN) and not any_of(tokens, cue, after) & VERB:
        following = at(tokens, past_asides(tokens, first_end, 1))
        is_listed = rights > 1 or following & CONJUNCTION or not tokens[0] & CAPITAL  # a lion, a tiger and a bear
        if tokens[cue] & COMMA and following & (VERB | DOUBT):
            return 0, 0, 0  # in a storm, a ship sinks
        is_item = following & COMMA or at(tokens, end_of_remark(tokens, after) + 1) & CONJUNCTION
        if style & CAPITAL_NOUNS and any_of(tokens, after, end_of_remark(tokens, after)) & VERB:
            return 0, 0, 0  # der Plan, ein Haus zu bauen
        if is_listed or (traits & SINGLE and tokens[cue] & COMMA and (is_item or not clause & (VERB | PAST))):
            return 0, 0, 0
    if traits & SINGLE:
        return apposed(tokens, cue, style, left), rights, 0
    if plural and (rights > 1 + (tokens[first_end - 1] & PLURAL > 0) or picks_out(tokens, cue)):
        return 0, 0, 0  # the symptoms are fever and chills
    is_set_apart = (
        at(tokens, first_end) & (RELATIVE | PARTICIPLE) > 0 or any_of(tokens, after, right[0, START]) & KIND > 0
    )
    is_passive = at(tokens, first_end) & PARTICIPLE and not tokens[first_end - 1] & HEAD  # is elsewhere known
    is_bare = tokens[after - 1] & VERB and not plural  # with no article, it may be an adjective: "is green"
    may_be_adjective = (
        style and plural and tokens[after - 1] & VERB and first_end - right[0, START] == 1
    )  # sono vicini a
    if may_be_adjective and (tokens[after] & ADVERB or not (is_set_apart or at(tokens, first_end) & (OF | STOP))):
        return 0, 0, 0
    if is_bare and (right[0, START] > after or rights > 1 or not (is_set_apart or at(tokens, first_end) & OF)):
        return 0, 0, 0
    if is_bare and (any_of(tokens, after, first_end) & (PLURAL | NAME | PARTICIPLE) or is_passive):
        return 0, 0, 0
    is_of_kind = is_set_apart or only_classifies(tokens, cue, after, style, plural)
    lefts = subjects(tokens, cue, partner, to_first, style, plural, is_of_kind, left)
    rights -= rights > 1 and tokens[right[rights - 1, START]] & PAST > 0  # is a singer and studied music
    # A definition opens a paragraph, or else speaks of any one of its kind or goes on to set it apart.
    opens = lefts > 0 and skip(tokens, 0, 1, ARTICLE | QUOTE) >= left[lefts - 1, START]
    is_general = tokens[0] & NEW_LINE or is_indefinite(tokens[0]) or is_set_apart
    return lefts, rights, DEFINITION * (traits & DEFINES > 0 and opens and is_general > 0)


def vagueness(tokens, start, stop, first, last):
    """The reading flags for a pair whose hyponym or hypernym is a single vague noun."""
    is_vague = last - first == 1 and tokens[first] & VAGUE > 0
    is_relation = is_vague and at(tokens, last) & OF > 0 and first > start
    return VAGUE_NOUN * (is_vague or (stop - start == 1 and tokens[start] & VAGUE > 0)) | RELATION * is_relation


def predicated_class(tokens, j, count, traits, style, right):
    """The hypernym in item j of a list of predicates, as in `is a singer and a poet`."""
    start, stop = right[j, START], right[j, END]
    last = tokens[stop - 1]
    is_modified = right[count - 1, END] - right[count - 1, START] > 1
    if j < count - 1 and is_modified and not (style or last & HEAD or tokens[right[j + 1, START] - 1] & ARTICLE):
        return start, start  # a rock and pop singer
    plural = traits & WANTS_PLURAL and not at(tokens, start - 1) & OF
    if j and not plural and last & (PLURAL | UNMARKED) == PLURAL:
        return start, start  # is a singer and plays
    return as_hypernym(tokens, start, stop, style, plural)


def reading_of(tokens, start, stop, item):
    """The reading flags that depend on the hyponym alone. `item` is its place in its list."""
    reading = OF_NAME if tokens[stop - 1] & NAME else OF_PHRASE * (stop - start > 1)
    is_cut = at(tokens, stop) & (PREPOSITION | SUBORDINATOR | PARTICIPLE) and not tokens[stop - 1] & NAME
    return reading | LATER_ITEM * (item > 0) | CUT_SHORT * (is_cut > 0)


def find_pairs(classes, starts, partners, to_firsts, cues, prefixes, style, left, right, found):
    """Write a row of `found` for each pair that the cues state, and return the number of rows.

    `classes` covers a whole passage, whose sentences begin at `starts`. `left` and `right` are scratch space.
    `prefixes` says which patterns' opening words, such as `such`, end at each token. With a parse, `partners` has the
    noun that each noun depends on, and `to_firsts` has the distance from each list item to the first one.
    """
    count, sentence, scanned, clause, earlier, whole = 0, -1, 0, 0, 0, 0
    for number in range(len(cues)):
        base, traits = starts[cues[number, SENTENCE]], cues[number, TRAITS]
        tokens = classes[base : starts[cues[number, SENTENCE] + 1]]
        cue, after = cues[number, CUE_START] - base, cues[number, CUE_STOP] - base
        if cues[number, SENTENCE] != sentence:
            read_in_context(tokens, style)
            sentence, scanned, clause, earlier, whole = cues[number, SENTENCE], 0, 0, 0, any_of(tokens, 0, len(tokens))
        while scanned < cue:
            beyond = past_asides(tokens, scanned, 1) if tokens[scanned] & OPEN else scanned
            if scanned < beyond <= cue:
                scanned = beyond
                continue
            clause = 0 if tokens[scanned] & (SUBORDINATOR | STOP) else clause | tokens[scanned]
            earlier |= tokens[scanned]
            scanned += 1
        if not is_asserted(tokens, cue, after, traits, clause, earlier, whole):
            continue
        has_verb = clause & VERB > 0 or traits & (SUBJECT | OPENS) > 0 or tokens[cue] & VERB > 0
        is_first = traits & HYPERNYM_FIRST > 0
        rights = list_after(tokens, after, style, has_verb, not is_first, right)
        if not rights:
            continue
        partner = partner_of(tokens, partners, base, cue, right[0, START], right[0, END])
        if is_first:
            narrow, reading = examples(tokens, cue, after, traits, clause, partner, style, left, right, rights)
            hyponyms, broad, start = right, 1, left[1, START]
            if (
                narrow
                and traits & PREFIXED
                and not (start > 0 and prefixes[base + start - 1] >> cues[number, PREFIX_BIT] & 1)
            ):
                continue
        else:
            to_first = to_firsts[base : base + len(tokens)]
            narrow, broad, reading = predicates(
                tokens, cue, after, traits, clause, partner, to_first, style, left, right, rights
            )
            hyponyms = left
        for j in range(broad if narrow else 0):
            first, last = (
                (left[0, START], left[0, END]) if is_first else predicated_class(tokens, j, broad, traits, style, right)
            )
            size = last - left[1, START] if is_first else right[j, END] - right[j, START]
            for i in range(narrow if last > first else 0):
                start, stop = as_hyponym(tokens, hyponyms[i, START], hyponyms[i, END], style)
                if stop > start and (tokens[stop - 1] & (NAME | NUMBER) or not traits & APPOSED):
                    read = reading | reading_of(tokens, start, stop, i + j) | NARROWED * (size > last - first)
                    read |= vagueness(tokens, start, stop, first, last)
                    count = add_row(found, count, base + start, base + stop, base + first, base + last, number, read)
    return count
