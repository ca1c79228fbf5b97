"""The bits that describe a token, a pattern, and the reading of a statement."""

# What a token can be. CONTENT may stand in a noun phrase, and a NOUN may head one. VERB includes auxiliaries.
CONTENT, NOUN, PLURAL, NAME, PARTICIPLE, MODIFIER, KIND, VAGUE, NUMBER, POSSESSIVE = (1 << bit for bit in range(10))
ARTICLE, DEFINITE, DETERMINER, OF, PREPOSITION, CONJUNCTION, SUBORDINATOR = (1 << bit for bit in range(10, 17))
PRONOUN, VERB, ADVERB, NEGATION, CONDITION, DOUBT, COMMA, OPEN, CLOSE, QUOTE = (1 << bit for bit in range(17, 27))
STOP, QUESTION, NEW_LINE, IN_TERM, CAPITAL, PARTICLE, PAST, GERUND, OR, LABEL = (1 << bit for bit in range(27, 37))
# No space comes before what is GLUED. A HEAD is a noun that seldom modifies another, and a SIGN is the + of C++.
SYMBOL, GLUED, SLASH, SIGN, HEAD, ACRONYM, EPONYM, TOPIC, UNKNOWN, ROLE = (1 << bit for bit in range(37, 47))
# An UNMARKED plural is spelled as its singular. An ATTRIBUTE often modifies a noun; an ADJECTIVAL ends as one.
UNMARKED, COUNTED, ATTRIBUTE, RELATIVE, ADJECTIVAL = (1 << bit for bit in range(47, 52))
RELATIONAL = 1 << 52  # a noun that is VAGUE unless it is spoken of in general

# What a pattern asks for.
HYPERNYM_FIRST, WANTS_PLURAL, SUBJECT, MAY_BE_VERB, PREFIXED, OPENS = (1 << bit for bit in range(6))
SINGLE, WHOLE_LIST, APPOSED, DEFINES = (1 << bit for bit in range(6, 10))

# How a statement was read. `confidence.py` weighs each.
OF_NAME, OF_PHRASE, NARROWED, LATER_ITEM, UNSURE_ATTACHMENT, CUT_SHORT, DEFINITION = (1 << bit for bit in range(7))

# The columns of a row of cues, of a row of pairs that are found, and of a list's items.
CUE_START, CUE_STOP, SENTENCE, TRAITS, PREFIX_BIT, PATTERN = range(6)
HYPONYM_START, HYPONYM_STOP, HYPERNYM_START, HYPERNYM_STOP, CUE, READING = range(6)
START, END = range(2)

# A language's grammar.
HEAD_FIRST, CAPITAL_NOUNS = 1, 2

# The counts of `count_uses`.
AS_NOUN, AS_MODIFIER, AS_VERB, MID_SENTENCE, BEFORE_NOUN, AFTER_NOUN = range(6)
USES = 6

LONGEST_PHRASE, LONGEST_NAME, LONGEST_ASIDE = 5, 12, 60
