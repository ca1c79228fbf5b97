"""Noun phrases and lists on each side of an is-a cue. `engines.native` compiles these loops.

They see no words, only each token's classes, so one grammar serves every language, tagged or not. `f` is always
the classes of one sentence. Where a reading is in doubt they give nothing: a corpus repeats what is true.
"""
# mypy: ignore-errors

# What a token can be. CONTENT may stand in a noun phrase, and a NOUN may head one. VERB includes auxiliaries.
CONTENT, NOUN, PLURAL, NAME, PARTICIPLE, MODIFIER, KIND, VAGUE, NUMBER, POSSESSIVE = (1 << bit for bit in range(10))
ARTICLE, DEFINITE, DETERMINER, OF, PREPOSITION, CONJUNCTION, SUBORDINATOR = (1 << bit for bit in range(10, 17))
PRONOUN, VERB, ADVERB, NEGATION, CONDITION, DOUBT, COMMA, OPEN, CLOSE, QUOTE = (1 << bit for bit in range(17, 27))
STOP, QUESTION, NEW_LINE, IN_TERM, CAPITAL, PARTICLE, PAST, GERUND, OR, LABEL = (1 << bit for bit in range(27, 37))
SYMBOL = 1 << 37
# What a pattern asks for.
HYPERNYM_FIRST, WANTS_PLURAL, SUBJECT, MAY_BE_VERB, PREFIXED, OPENS = (1 << bit for bit in range(6))
AS_NOUN, AS_MODIFIER, AS_VERB, MID_SENTENCE = range(4)
LONGEST_PHRASE, LONGEST_NAME, LONGEST_ASIDE = 5, 8, 40


def at(f, i):
    return f[i] if 0 <= i < len(f) else STOP


def count_uses(forms, classes, uses):
    """Tell nouns, adjectives and verbs apart by their neighbours: `the X of`, `the X dog` and `they X the`."""
    for i in range(1, len(forms) - 1):
        before, after = classes[forms[i - 1]], classes[forms[i + 1]]
        uses[forms[i], MID_SENTENCE] += before & (ARTICLE | PREPOSITION | CONJUNCTION | SUBORDINATOR | VERB | COMMA) > 0
        if before & (ARTICLE | OF):
            uses[forms[i], AS_MODIFIER if after & CONTENT else AS_NOUN] += not after & (CONJUNCTION | COMMA | QUOTE)
        elif after & ARTICLE or before & (PRONOUN | DOUBT):
            uses[forms[i], AS_VERB] += 1
    return 0


def skip(f, i, step, classes):
    while at(f, i) & classes:
        i += step
    return i


def past_aside(f, i, step):
    """Past any closing quotes and any remark in brackets at i."""
    i = skip(f, i, step, QUOTE)
    opens, closes = (OPEN, CLOSE) if step > 0 else (CLOSE, OPEN)
    depth = 0
    for j in range(i, i + step * LONGEST_ASIDE if at(f, i) & opens else i, step):
        depth += (at(f, j) & opens > 0) - (at(f, j) & closes > 0)
        if depth == 0:
            return skip(f, j + step, step, QUOTE)
    return i


def join_names(f):
    """Make one name of `"Born to Run"`, of `Fall Out Boy`, of `St. Louis` and of `Ludwig van Beethoven`."""
    opened = -1
    for i in range(len(f)):
        before, after = at(f, i - 1), at(f, i + 1)
        if f[i] & QUOTE and opened < 0:
            opened = i
        elif f[i] & QUOTE:
            last = skip(f[: i + 1], i - 1, -1, COMMA) - (before & STOP > 0)
            if f[opened + 1] & CAPITAL and at(f, last) & (CAPITAL | NUMBER) and i - opened < LONGEST_ASIDE:
                for j in range(opened + 1, last + 1):
                    f[j] = CONTENT | NOUN | NAME
            opened = -1
        elif f[i] & CAPITAL and not f[i] & CONTENT and not before & (STOP | QUOTE):
            if before & NAME or (after & CAPITAL and not f[i] & ARTICLE):
                f[i] = CONTENT | NOUN | NAME
        elif f[i] & PARTICLE and before & NAME and after & (NAME | PARTICLE) and not after & STOP:
            f[i] = CONTENT | NOUN | NAME


def phrase_after(f, i, head_first):
    """The start and stop of the noun phrase that begins at i, without its determiners."""
    start = stop = skip(f, i, 1, ARTICLE | DETERMINER | ADVERB | QUOTE | NUMBER)
    while True:
        this, last = at(f, stop), at(f, stop - 1) if stop > start else 0
        if this & POSSESSIVE and last:
            start = stop = stop + 1
        elif this & (COMMA | CONJUNCTION) and last and not last & (NOUN | NAME) and at(f, stop + 1) & CONTENT:
            start = stop = stop + 1  # a large, flightless bird
        elif not this & (CONTENT | NUMBER) or (last & PLURAL and not (head_first or this & last & (NAME | IN_TERM))):
            break
        elif this & GERUND and last & NOUN and at(f, stop + 1) & (COMMA | CONJUNCTION | STOP | OPEN | CLOSE):
            f[stop] |= NOUN  # magnetic resonance imaging
            stop += 1
        elif this & PARTICIPLE and last & NOUN:
            if at(f, stop + 1) & CONTENT and not head_first:
                return start, start  # a drug lowering pressure, or a pressure lowering drug
            break  # a band formed in Leeds
        else:
            stop += 1
    if stop - start > 1 and at(f, stop) & ARTICLE and not f[stop - 1] & NAME:
        return start, start  # its last word may be a verb
    while stop - start > 1 and f[stop - 1] & (CONTENT | NOUN | NAME) == CONTENT and f[stop - 2] & PLURAL:
        stop -= 1
    return start, stop


def phrase_before(f, stop, head_first):
    start = stop
    while at(f, start - 1) & CONTENT or (at(f, start - 1) & NUMBER and at(f, start - 2) & (NAME | IN_TERM)):
        inside = start < stop and not f[start - 1] & f[start] & (NAME | IN_TERM)
        if inside and not head_first and f[start - 1] & PLURAL:
            break  # a plural ends a phrase, and so does a verb that looks like one
        if inside and not head_first and f[start - 1] & PAST and at(f, start - 2) & NOUN:
            break  # the agency approved aspirin
        start -= 1
    return start, stop


def as_hypernym(f, start, stop, head_first, plural):
    """The place of a phrase's head, or -1 if it names no class."""
    head = skip(f, start, 1, MODIFIER) if head_first else stop - 1
    while head_first and plural and head < stop - 1 and not f[head] & PLURAL:
        head += 1  # suona strumenti
    if not start <= head < stop or not f[head] & NOUN or (plural and not f[head] & PLURAL):
        return -1
    if f[head] & NAME or (f[head] & VAGUE and not f[head] & IN_TERM):
        return -1
    return head


def as_hyponym(f, start, stop, head_first):
    """The part of a phrase that names a thing: a name, or a noun with the words that narrow it."""
    before_verb = PLURAL | DOUBT | PRONOUN | (SUBORDINATOR | VERB if at(f, start) & PAST else 0)
    if stop - start > 1 and at(f, start - 1) & before_verb and not (head_first or f[start] & (NAME | IN_TERM)):
        start += 1  # ducts carry bile
    while stop - start > 1 and f[start] & MODIFIER and not f[start] & (NAME | IN_TERM):
        start += 1
    if stop <= start or stop - start > (LONGEST_NAME if f[start] & f[stop - 1] & NAME else LONGEST_PHRASE):
        return start, start
    if at(f, start - 1) & NUMBER and not f[start] & NAME:
        return start, start  # including 31 sites
    if stop - start > 1 and f[start] & GERUND and f[start] & PARTICIPLE:
        return start, start  # opening jars
    if stop - start == 1 and not f[start] & (NAME | PLURAL) and not head_first:
        before, after = at(f, start - 1), at(f, stop)
        if after & ARTICLE or (before & ARTICLE and not before & CAPITAL and after & (PREPOSITION | SUBORDINATOR)):
            return start, start  # a decrease in weight
    if head_first:
        return start, skip(f, start, 1, NAME) if f[start] & NAME else start + (f[start] & (NOUN | VAGUE) == NOUN)
    if f[stop - 1] & LABEL and not at(f, stop - 2) & NAME:
        return start, stop  # vitamin D
    if f[stop - 1] & NAME:
        return max(start, skip(f, stop - 1, -1, NAME | NUMBER) + 1), stop
    if not f[stop - 1] & NOUN or (f[stop - 1] & (VAGUE | KIND) and stop - start == 1):
        return start, start
    return start, stop


def list_after(f, i, head_first, has_verb, items):
    """Fill `items` with the phrases of the list that begins at i, and give their number."""
    count = sure = 0
    last = False
    while True:
        start, stop = phrase_after(f, i, head_first)
        while stop > start and f[stop - 1] & KIND and at(f, stop) & OF:  # a kind of bird
            start, stop = phrase_after(f, stop + 1, head_first)
        i = past_aside(f, stop, 1)
        following = at(f, i)
        if has_verb and following & NOUN and not head_first:
            return sure  # fish oil is no fish, and a sports film is no sport
        if stop == start or (count and has_verb and following & (VERB | DOUBT | PARTICIPLE)):
            return sure  # a new clause has begun
        items[count, 0], items[count, 1] = start, stop
        count += 1
        if count == 1 or last or following & (STOP | CLOSE):
            sure = count
        joint = skip(f, i + (following & COMMA > 0), 1, QUOTE)
        if at(f, joint) & CONJUNCTION and not (last and joint > i):
            i, last = joint + 1, True
        elif following & COMMA and not last:
            i = joint
        else:
            return sure


def list_before(f, i, head_first, items):
    """Fill `items` with the phrases of the list that ends at i, from the last. Also give the place before it."""
    count, before = 0, i
    while True:
        start, stop = phrase_before(f, past_aside(f, i, -1) + 1, head_first)
        i = skip(f, start - 1, -1, ARTICLE | DETERMINER | QUOTE)
        if stop == start:
            return count, before
        if count:
            differs = f[stop - 1] ^ f[items[0, 1] - 1]
            if differs & NAME or (at(f, i) & PREPOSITION and (f[0] & PREPOSITION or differs & PLURAL)):
                return count, before  # in winter, dogs and other animals
        items[count, 0], items[count, 1] = start, stop
        count, before = count + 1, i
        if not at(f, i) & (COMMA | CONJUNCTION):
            return count, before
        i = skip(f, i, -1, COMMA | CONJUNCTION)


def subjects(f, cue, parsed, head_first, plural, items):
    """The phrases that a statement is about. With no parse, they have to open the sentence."""
    end = parsed if parsed >= 0 else skip(f, cue - 1, -1, ADVERB)
    if at(f, end) & COMMA:  # the lion, a big cat, is
        end -= 1
        while end > max(0, cue - LONGEST_ASIDE) and not f[end] & COMMA:
            end -= 1
        end -= 1
    count, before = list_before(f, end, head_first, items)
    if not count:
        return 0
    if parsed < 0 and before >= 0 and not (f[before] & COMMA and f[0] & PREPOSITION):
        return 0
    joint = at(f, skip(f, items[0, 0] - 1, -1, ARTICLE | QUOTE))
    if count > 1 and not joint & CONJUNCTION:
        return 0  # Paris, Texas is
    if count > 1 and not (plural or joint & OR or f[items[0, 1] - 1] & PLURAL):
        return 0  # Romeo and Juliet is
    if not plural and f[items[0, 1] - 1] & NAME:
        f[items[0, 1] - 1] &= ~PLURAL  # Wales is
    if items[0, 1] == 1 and f[cue] & VERB:
        f[0] |= NOUN  # swimming is a sport
    determiner = at(f, skip(f, items[count - 1, 0] - 1, -1, QUOTE))
    # "The lion is" defines a kind where it opens a paragraph. Later on, it is one lion.
    particular = determiner & DEFINITE and not f[items[0, 1] - 1] & NAME and not f[0] & NEW_LINE
    return 0 if particular or determiner & (DETERMINER | POSSESSIVE) or at(f, before) & POSSESSIVE else count


def describes_plural(f, end):
    """Whether `end` is in a relative clause that follows a plural."""
    for i in range(end, max(0, end - LONGEST_NAME), -1):
        if f[i] & (COMMA | STOP | OPEN):
            break
        if f[i] & (SUBORDINATOR | GERUND) and f[i - 1] & PLURAL:
            return True
    return False


def hypernym_before(f, cue, parsed, head_first, plural):
    """The head of the phrase that the examples belong to, or -1, and the place before that phrase."""
    start, stop = phrase_before(f, parsed + 1 if parsed >= 0 else past_aside(f, cue - 1, -1) + 1, head_first)
    before = skip(f, start - 1, -1, ARTICLE | DETERMINER | QUOTE | NUMBER | ADVERB)
    above, apart = at(f, before - 1), f[cue] & (COMMA | OPEN)
    above |= at(f, before - 2) & PLURAL if above & PAST else 0  # foods used in cities
    kind = at(f, before) & OF and above & KIND
    if parsed < 0 and not kind:
        singular = not head_first and not at(f, stop - 1) & PLURAL
        is_bare = before == start - 1 and at(f, before) & (PREPOSITION | CONJUNCTION)
        if singular and (at(f, start - 1) & DEFINITE or (is_bare and not above & (VAGUE | VERB | PAST))):
            return -1, start  # animals in the film such as a tiger
        is_definite = at(f, skip(f, start - 1, -1, DETERMINER | NUMBER | ADVERB)) & DEFINITE
        if is_definite and at(f, before) & PREPOSITION and above & NOUN:
            return -1, start  # damage to the lungs such as scars
        if apart and describes_plural(f, before):
            return -1, start  # things that irritate the lungs, such as dust
        if at(f, before) & PREPOSITION and not (f[before] & OF and above & (VAGUE | PLURAL) == VAGUE):
            counted = at(f, start - 1) & DETERMINER
            if above & PLURAL or (apart and singular) or (f[cue] & COMMA and above & (NOUN | COMMA) and not counted):
                return -1, start  # diseases of plants such as rust; fruit from vines, such as grapes
    return as_hypernym(f, start, stop, head_first, plural and not kind), start


def is_preposition(f, cue, clause, end):
    """With no parse, `like` is no verb only if its clause has another. `end` is where the examples stop."""
    if f[cue] & (COMMA | OPEN):
        return clause & VERB > 0
    i = cue - 1
    while i > max(0, cue - LONGEST_ASIDE) and not f[i] & (VERB | PAST | COMMA | CONJUNCTION | SUBORDINATOR | STOP):
        i -= 1
    opens_with_preposition = i == 0 and f[0] & PREPOSITION > 0 and at(f, end) & COMMA > 0
    is_past_tense = at(f, i) & PAST > 0 and at(f, i - 1) & (PRONOUN | NAME | VERB | ADVERB) > 0
    return (at(f, i) | at(f, end)) & VERB > 0 or is_past_tense or opens_with_preposition


def opening_hypernym(f, cue, head_first, plural):
    """The head of the phrase that opens the sentence, as in `symptoms of flu include`, or -1."""
    start, stop = phrase_after(f[:cue], 0, head_first)
    for i in range(stop, cue):
        if f[i] & (VERB | STOP | SUBORDINATOR) or not f[stop] & (PREPOSITION | PARTICIPLE):
            return -1
    return as_hypernym(f, start, stop, head_first, plural)


def partner_of(f, partners, base, cue, start, stop):
    """The noun before the cue that a parse ties a phrase to, perhaps by way of `kind` or `one`, or -1."""
    for i in range(stop - 1, start - 1 if len(partners) else stop, -1):
        partner = partners[base + i] - base
        for _ in range(3):
            if cue <= partner < len(f):
                partner = partners[base + partner] - base
        if 0 <= partner < cue and f[partner] & NOUN:
            return skip(f, partner + 1, 1, NAME) - 1 if f[partner] & NAME else partner
    return -1


def find_pairs(classes, starts, partners, cues, prefixes, head_first, left, right, found):
    """Fill rows of `found`: the hyponym's start and stop, the hypernym's head, and the cue. Give how many there are.

    A row of `cues` is its start, its stop, its sentence, its pattern's traits, and the bit that its prefix has in
    `prefixes`. `partners` has, for a parsed noun, the one that it depends on or is said of.
    """
    count, sentence, scanned, clause, earlier, whole = 0, -1, 0, 0, 0, 0
    for number in range(len(cues)):
        base, traits = starts[cues[number, 2]], cues[number, 3]
        f = classes[base : starts[cues[number, 2] + 1]]
        cue, after = cues[number, 0] - base, cues[number, 1] - base
        if cues[number, 2] != sentence:
            sentence, scanned, clause, earlier, whole = cues[number, 2], 0, 0, 0, 0
            join_names(f)
            for token in f:
                whole |= token
        while scanned < cue:
            clause = 0 if f[scanned] & (SUBORDINATOR | STOP) else clause | f[scanned]
            earlier |= f[scanned]
            scanned += 1
        if clause & NEGATION or earlier & CONDITION:
            continue
        if traits & SUBJECT and (earlier & (DOUBT | NEGATION) or whole & (CONDITION | QUESTION)):
            continue
        if f[cue] & f[after - 1] & NAME:
            continue  # the cue is part of a title
        if traits & SUBJECT and f[after - 1] & VERB and at(f, skip(f, after, 1, ADVERB)) & (PAST | GERUND | NUMBER):
            continue  # doctors are using new drugs
        has_verb = clause & VERB > 0 or traits & (SUBJECT | OPENS) > 0 or f[cue] & VERB > 0
        rights = list_after(f, after, head_first, has_verb, right)
        if not rights:
            continue
        partner = partner_of(f, partners, base, cue, right[0, 0], right[0, 1])
        lefts = 1
        if traits & OPENS:
            left[0, 0] = opening_hypernym(f, cue, head_first, traits & WANTS_PLURAL)
        elif traits & HYPERNYM_FIRST:
            is_verb = f[after - 1] & VERB > 0
            if traits & MAY_BE_VERB and not len(partners):
                is_verb = not is_preposition(f, cue, clause, right[rights - 1, 1])
            if traits & MAY_BE_VERB and is_verb:
                continue
            left[0, 0], start = hypernym_before(f, cue, partner, head_first, traits & WANTS_PLURAL)
            if traits & PREFIXED and not (start > 0 and prefixes[base + start - 1] >> cues[number, 4] & 1):
                continue
            if clause & VERB and at(f, start - 1) & COMMA and at(f, start - 2) & NOUN:
                rights = 1  # they sell tea, fruits such as figs, and bread
        elif traits & SUBJECT:
            lefts = subjects(f, cue, partner, head_first, traits & WANTS_PLURAL, left)
            if f[cue] & COMMA and (rights > 1 or at(f, right[0, 1]) & CONJUNCTION or not f[0] & CAPITAL):
                continue  # a lion, a tiger and a bear
            if traits & WANTS_PLURAL and not f[right[0, 1] - 1] & PLURAL and rights > 1:
                continue  # the symptoms are fever and chills
            rights -= rights > 1 and f[right[rights - 1, 0]] & PAST > 0  # is a singer and studied music
        else:
            lefts, rights = list_before(f, cue - 1, head_first, left)[0], 1
        hyponyms, hypernyms = (right, left) if traits & HYPERNYM_FIRST else (left, right)
        narrow, broad = (rights, lefts) if traits & HYPERNYM_FIRST else (lefts, rights)
        # In "a rock and pop singer", only the last phrase is whole.
        shared = not traits & HYPERNYM_FIRST and not head_first and right[broad - 1, 1] - right[broad - 1, 0] > 1
        for j in range(broad - 1 if shared else 0, broad):
            head = hypernyms[j, 0]
            if not traits & HYPERNYM_FIRST:
                plural = traits & WANTS_PLURAL and not at(f, head - 1) & OF
                head = as_hypernym(f, head, hypernyms[j, 1], head_first, plural)
            for i in range(narrow if head >= 0 else 0):
                start, stop = as_hyponym(f, hyponyms[i, 0], hyponyms[i, 1], head_first)
                if stop > start and not at(f, stop) & OF:  # "loss of appetite" is no loss
                    if count < len(found):
                        found[count, 0], found[count, 1], found[count, 2] = base + start, base + stop, base + head
                        found[count, 3] = number
                    count += 1
    return count
