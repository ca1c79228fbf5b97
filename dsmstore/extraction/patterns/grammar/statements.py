"""The grammar's entry point, `find_pairs`, and the two ways to read a cue: `examples` and `predicates`."""
# mypy: ignore-errors
# ruff: noqa: F403, F405, SIM102

from .flags import *
from .hypernyms import enumerates, hypernym_before, is_preposition, noun_before_name, opening_hypernym, picks_out
from .lists import apposed, list_after, list_before, subjects
from .names import read_in_context
from .phrases import as_hypernym, as_hyponym
from .walking import add_row, any_of, at, end_of_remark, is_indefinite, past_asides, skip


def parsed_partner(tokens, partners, base, cue, start, stop):
    """Return the position of the noun before the cue that the parse links a phrase to, or -1 if there is none.

    The link may pass through `kind` or `one`. `partners` covers the whole passage, in which this sentence starts at
    `base`. It is empty if there is no parse.
    """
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
    is_auxiliary = tokens[after - 1] & VERB and at(tokens, skip(tokens, after, 1, ADVERB)) & (PAST | GERUND | NUMBER)
    if traits & SUBJECT and (is_auxiliary or earlier & (MODAL | NEGATION)):
        return False  # "Farmers are using tools", or "Perhaps whales are fish"
    return not whole & (CONDITION | QUESTION)


def is_clause(tokens, start, end):
    """Whether a list item is a clause, such as `Cables are cut` or `Open the door`. Its first phrase stops at `end`."""
    has_verb = any_of(tokens, start, end_of_remark(tokens, start)) & (VERB | MODAL) > 0
    has_object = at(tokens, end) & (ARTICLE | DETERMINER | PRONOUN) > 0 and not at(tokens, end) & RELATIVE
    return has_object or (has_verb and not at(tokens, end) & (RELATIVE | PREPOSITION | OPEN))


def examples(tokens, cue, after, traits, clause, partner, style, left, right, right_count):
    """Read a pattern such as `animals such as dogs`, and put its hypernym in `left`.

    `right` has `right_count` phrases already. Return how many of them are hyponyms, and the reading flags.
    Row 0 of `left` gets the hypernym, and row 1 the start of the phrase that it was trimmed from.
    """
    end, reading, plural = right[right_count - 1, END], 0, traits & WANTS_PLURAL
    is_item = tokens[after - 1] & INTRODUCES > 0  # the hyponyms are a line of a bulleted list
    if is_item and is_clause(tokens, after, end):
        return 0, 0
    if traits & WHOLE_LIST and not is_item:
        closer = at(tokens, past_asides(tokens, end, 1))
        listed = any_of(tokens, after, end)
        is_list = right_count > 1 and (listed & CONJUNCTION or (right_count > 2 and not listed & NAME))
        if not is_list or not closer & (CLOSE if tokens[cue] & OPEN else STOP):
            return 0, 0  # "(Roche, Basel, Switzerland)" is an address, and no list
        if traits & OPENS and not enumerates(tokens, cue, after, right, right_count):
            return 0, 0
    if traits & OPENS:
        start, stop = opening_hypernym(tokens, cue, style, traits)
        reading = DEFINITION * (traits & DEFINES > 0)
    elif traits & APPOSED:
        right_count = right_count if tokens[cue - 1] & PLURAL else 1
        start, stop = noun_before_name(tokens, cue, skip(tokens, right[right_count - 1, END], 1, QUOTE), clause)
        if tokens[cue - 1] & PLURAL and right_count == 1:
            return 0, 0
    else:
        may_be_verb = traits & MAY_BE_VERB and not is_item
        if may_be_verb and (tokens[after - 1] & VERB or not is_preposition(tokens, cue, after, clause, end, style)):
            return 0, 0
        start, stop, is_sure, is_kind = hypernym_before(tokens, cue, partner, style, traits)
        is_counted = at(tokens, start - 1) & (NUMBER | DETERMINER)
        is_announced = is_kind or start == 0 or is_counted or any_of(tokens, after, end) & QUOTE
        if traits & WHOLE_LIST and not (is_sure and (is_announced or is_item)):
            return 0, 0  # a bracket may hold anything, unless "three metals" or the like comes first
        reading, plural = UNSURE_ATTACHMENT * (not is_sure), plural and not is_kind
        if clause & VERB and at(tokens, start - 1) & COMMA and at(tokens, start - 2) & NOUN:
            right_count = 1  # "they sell tea, fruits such as figs, and bread": bread is no fruit
    if traits & SINGLE:
        following = at(tokens, skip(tokens, right[0, END], 1, QUOTE))
        is_object = tokens[after] & (DEFINITE | DETERMINER) and not at(tokens, after + 1) & NAME
        if following & (ARTICLE | POSSESSIVE) or (is_object and not clause & VERB and not traits & OPENS):
            return 0, 0  # "a critic called the album a triumph": `called` is the verb
        right_count = 1
    left[0, START], left[0, END] = as_hypernym(tokens, start, stop, style, plural)
    left[1, START] = start
    return right_count, reading


def is_bare_statement(tokens, cue, after, style, plural):
    """Whether a sentence is no more than `The oak is a tree.` or `Les chiens sont des animaux.`"""
    is_short = cue == 2 and after + 2 == len(tokens) and tokens[after + 1] & STOP > 0
    return is_short and (style & HEAD_FIRST > 0 if plural else is_indefinite(tokens[after - 1]))


def is_glossary_entry(tokens, cue, after, start, stop):
    """Whether a line is a term and then its definition, as in `Nacelle: the housing at the top of a tower`.

    `start` and `stop` bound the first noun phrase of the definition.
    """
    term_end = past_asides(tokens, cue - 1, -1) + 1
    no_term = VERB | STOP | COMMA | ARTICLE | DETERMINER | PRONOUN | CONJUNCTION | SUBORDINATOR
    is_term = term_end <= LONGEST_PHRASE and not any_of(tokens, 0, term_end) & no_term
    if not tokens[0] & NEW_LINE or not is_term or tokens[after] & GLUED:
        return False
    if tokens[0] & CAPTION and (term_end == 1 or tokens[1] & (NUMBER | LABEL)):
        return False  # "Figure 2: a view of the tower" is a caption
    if tokens[stop - 1] & (PLURAL | UNMARKED) == PLURAL and not any_of(tokens, 0, term_end) & PLURAL:
        return False  # "Timeout: the server stops": what looks like a plural is a verb
    for i in range(after, min(len(tokens), stop + LONGEST_ASIDE)):
        if tokens[i] & (SUBORDINATOR | STOP):
            break
        if tokens[i] & (VERB | MODAL) and not tokens[i - 1] & PREPOSITION:
            return False  # "Timeout: the default is five seconds" is a sentence, and no definition
    if at(tokens, stop) & RELATIVE:
        return True  # "Table: any object that holds rows"
    is_described = at(tokens, stop) & (PARTICIPLE | PREPOSITION) > 0
    return not any_of(tokens, after, start) & (DETERMINER | NUMBER) and (is_described or is_indefinite(tokens[after]))


def predicates(tokens, cue, after, traits, clause, partner, to_first, style, left, right, right_count):
    """Read a pattern such as `a dog is an animal` or `dogs and other animals`, and put its hyponyms in `left`.

    Return the number of hyponyms, how many of the phrases in `right` are hypernyms, and the reading flags.
    """
    start, end, plural = right[0, START], right[0, END], traits & WANTS_PLURAL
    last, following = at(tokens, end - 1), at(tokens, end)  # of the first phrase on the right
    if traits & GLOSSARY and not is_glossary_entry(tokens, cue, after, start, end):
        return 0, 0, 0
    if not traits & (SUBJECT | SINGLE):  # the cue is `and other` or the like
        is_modifier = right_count > 1 and end - start == 1 and not last & PLURAL  # "and other ear or eye infections"
        is_subject = style == ENGLISH and clause & VERB and following & VERB  # "some make it and other cells do not"
        return 0 if is_modifier or is_subject else list_before(tokens, cue - 1, style, left)[0], 1, 0
    if tokens[cue] & (COMMA | OPEN) and not any_of(tokens, cue, after) & VERB:
        if not is_apposition(tokens, cue, after, end, traits, clause, style) or right_count > 1:
            return 0, 0, 0
    if traits & SINGLE:
        return apposed(tokens, cue, style, left), right_count, 0
    if plural and (right_count > 1 + (last & PLURAL > 0) or picks_out(tokens, cue)):
        return 0, 0, 0  # "The symptoms are fever and chills" has its hyponyms on the right
    # As in a definition, the hypernym is narrowed: "a bird that sings", "a tool used for", "a kind of bird".
    is_described = following & (RELATIVE | PARTICIPLE) > 0 or any_of(tokens, after, start) & KIND > 0
    has_no_article = tokens[after - 1] & VERB
    if has_no_article and plural and style != ENGLISH and end - start == 1:
        if tokens[after] & ADVERB or not (is_described or following & (OF | STOP)):
            return 0, 0, 0  # "sono vicini a": `vicini` is an adjective
    if has_no_article and not plural:
        if start > after or right_count > 1 or not (is_described or following & OF):
            return 0, 0, 0  # "is green": an adjective
        if any_of(tokens, after, end) & (PLURAL | NAME | PARTICIPLE) or (following & PARTICIPLE and not last & HEAD):
            return 0, 0, 0  # "is elsewhere known": a passive
    is_about_kind = is_described or is_bare_statement(tokens, cue, after, style, plural)
    left_count = subjects(tokens, cue, partner, to_first, style, plural, is_about_kind, left)
    if right_count > 1 and tokens[right[right_count - 1, START]] & PAST:
        right_count -= 1  # "is a singer and studied music": the last item is a clause
    # It is a definition if the subject comes first, and it opens a paragraph, starts with `a`, or describes the kind.
    opens = left_count > 0 and skip(tokens, 0, 1, ARTICLE | QUOTE) >= left[left_count - 1, START]
    is_general = tokens[0] & NEW_LINE or is_indefinite(tokens[0]) or is_described
    return left_count, right_count, DEFINITION * (traits & DEFINES > 0 and opens and is_general > 0)


def is_apposition(tokens, cue, after, end, traits, clause, style):
    """Whether a phrase after a comma or a bracket renames the noun before it, as in "the oboe, a woodwind, is"."""
    following, remark_end = at(tokens, past_asides(tokens, end, 1)), end_of_remark(tokens, after)
    has_comma = tokens[cue] & COMMA
    if following & CONJUNCTION or not tokens[0] & CAPITAL:
        return False  # "a lion, a tiger and a bear" is a list
    if has_comma and following & (VERB | MODAL):
        return False  # "In a storm, a ship sinks": the phrase is the subject
    if style & CAPITAL_NOUNS and any_of(tokens, after, remark_end) & VERB:
        return False  # "der Plan, ein Haus zu bauen": the phrase is an object
    is_item = following & COMMA or at(tokens, remark_end + 1) & CONJUNCTION
    return not (traits & SINGLE and has_comma and (is_item or not clause & (VERB | PAST)))


def vagueness(tokens, start, stop, first, last):
    """The reading flags for a hyponym (start, stop) or a hypernym (first, last) that is a single vague noun."""
    is_vague = last - first == 1 and tokens[first] & VAGUE > 0
    is_relation = is_vague and at(tokens, last) & OF > 0 and first > start
    return VAGUE_NOUN * (is_vague or (stop - start == 1 and tokens[start] & VAGUE > 0)) | RELATION * is_relation


def predicate_hypernym(tokens, j, count, traits, style, right):
    """Return the start and stop of the hypernym in item j of a list such as `is a singer and a poet`."""
    start, stop = right[j, START], right[j, END]
    last = tokens[stop - 1]
    is_modified = right[count - 1, END] - right[count - 1, START] > 1
    may_modify = style == ENGLISH and j < count - 1 and is_modified and not last & HEAD
    if may_modify and not tokens[right[j + 1, START] - 1] & ARTICLE:
        return start, start  # "a rock and pop singer" is no rock
    plural = traits & WANTS_PLURAL and not at(tokens, start - 1) & OF
    if j and not plural and last & (PLURAL | UNMARKED) == PLURAL:
        return start, start  # "is a singer and plays": `plays` is a verb
    return as_hypernym(tokens, start, stop, style, plural)


def reading_of(tokens, start, stop, item):
    """Return the confidence flags that depend only on the hyponym. `item` is its position in its list."""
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
        # Gather the flags before the cue, passing over remarks in brackets. A sentence's cues come in order.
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

        # Read the right side of the cue, and then the left.
        has_verb = clause & VERB > 0 or traits & (SUBJECT | OPENS) > 0 or tokens[cue] & VERB > 0
        hypernym_first = traits & HYPERNYM_FIRST > 0
        right_count = list_after(tokens, after, style, has_verb, not hypernym_first, right)
        if not right_count:
            continue
        partner = parsed_partner(tokens, partners, base, cue, right[0, START], right[0, END])
        if hypernym_first:
            hyponym_count, reading = examples(
                tokens, cue, after, traits, clause, partner, style, left, right, right_count
            )
            hyponyms, hypernym_count, start = right, 1, left[1, START]
            if hyponym_count and traits & PREFIXED:
                if not (start > 0 and prefixes[base + start - 1] >> cues[number, PREFIX_BIT] & 1):
                    continue  # the `such` of "such animals as" is missing
        else:
            to_first = to_firsts[base : base + len(tokens)]
            hyponym_count, hypernym_count, reading = predicates(
                tokens, cue, after, traits, clause, partner, to_first, style, left, right, right_count
            )
            hyponyms = left

        # Pair each hypernym (first, last) with each hyponym (start, stop).
        for j in range(hypernym_count if hyponym_count else 0):
            if hypernym_first:
                first, last, whole_size = left[0, START], left[0, END], left[0, END] - left[1, START]
            else:
                first, last = predicate_hypernym(tokens, j, hypernym_count, traits, style, right)
                whole_size = right[j, END] - right[j, START]
            for i in range(hyponym_count if last > first else 0):
                start, stop = as_hyponym(tokens, hyponyms[i, START], hyponyms[i, END], style)
                if stop > start and (tokens[stop - 1] & (NAME | NUMBER) or not traits & APPOSED):
                    flags = reading | reading_of(tokens, start, stop, i + j) | NARROWED * (whole_size > last - first)
                    flags |= vagueness(tokens, start, stop, first, last)
                    count = add_row(found, count, base + start, base + stop, base + first, base + last, number, flags)
    return count
