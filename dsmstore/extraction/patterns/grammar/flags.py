"""The constants of the grammar. Most are bit flags, so `token & (COMMA | STOP)` asks "is it a comma or a stop?"."""

# The classes of a token. It may have several. `patterns/classes.py` gives them, mostly from a language's word lists.
CONTENT = 1 << 0  # a noun or an adjective
NOUN = 1 << 1  # it can be the head of a phrase
PLURAL = 1 << 2
NAME = 1 << 3  # part of a proper name
PARTICIPLE = 1 << 4
MODIFIER = 1 << 5  # an adjective that adds little: `famous`
KIND = 1 << 6  # `kind`, `type`
VAGUE = 1 << 7  # a noun that says little as a hypernym: `factor`, `thing`
NUMBER = 1 << 8  # written in digits
POSSESSIVE = 1 << 9  # `'s`
ARTICLE = 1 << 10
DEFINITE = 1 << 11  # `the`
DETERMINER = 1 << 12  # `some`, `their`
OF, PREPOSITION, CONJUNCTION = 1 << 13, 1 << 14, 1 << 15  # `of` is a PREPOSITION too
SUBORDINATOR = 1 << 16  # it starts a clause: `that`, `because`
PRONOUN, VERB, ADVERB, NEGATION = 1 << 17, 1 << 18, 1 << 19, 1 << 20  # VERB includes auxiliaries
CONDITION = 1 << 21  # `if`
MODAL = 1 << 22  # a modal verb or a hedge: `might`, `perhaps`
COMMA, OPEN, CLOSE, QUOTE = 1 << 23, 1 << 24, 1 << 25, 1 << 26  # OPEN and CLOSE are brackets
STOP, QUESTION = 1 << 27, 1 << 28  # `.`, `:` or a dash; and `?`
NEW_LINE = 1 << 29  # it starts a line
IN_TERM = 1 << 30  # it is part of a listed or found term
CAPITAL = 1 << 31  # it starts with a capital letter
PARTICLE = 1 << 32  # a small word inside a name: `van`
PAST, GERUND = 1 << 33, 1 << 34  # participles in `-ed` and in `-ing`
OR = 1 << 35
LABEL = 1 << 36  # a single capital or a Roman numeral, as in `vitamin D`
SYMBOL = 1 << 37  # it has no letter or digit
GLUED = 1 << 38  # no space comes before it
SLASH, SIGN = 1 << 39, 1 << 40  # `/`; and the `+` of `C++`
HEAD = 1 << 41  # a noun that seldom modifies another noun
ACRONYM = 1 << 42
EPONYM = 1 << 43  # a noun that is often named after a person: `disease` in `Crohn's disease`
TOPIC = 1 << 44  # a noun that after `the` means the thing just mentioned
UNKNOWN = 1 << 45  # the dictionary lacks it
ROLE = 1 << 46  # `poet` in `poet John Keats`
UNMARKED = 1 << 47  # a plural that is spelled like its singular: `sheep`
NUMERAL = 1 << 48  # a number in letters: `three`
ATTRIBUTE = 1 << 49  # it often modifies a noun
RELATIVE = 1 << 50  # `which`
ADJECTIVAL = 1 << 51  # it ends like an adjective
SELECTOR = 1 << 52  # it picks out some members of a class: `main` in `the main crops are`
CAPTION = 1 << 53  # `Note` in `Note: ...`
INTRODUCES = 1 << 54  # the last token before the bullets of a list

# The traits of a pattern, by what is written in it.
HYPERNYM_FIRST = 1 << 0  # the hypernym is on the left of the cue
WANTS_PLURAL = 1 << 1  # HYPERNYMS
SUBJECT = 1 << 2  # SUBJECT or ENTRY
MAY_BE_VERB = 1 << 3  # a word of the cue has a question mark: `like?`
PREFIXED = 1 << 4  # words come before the hypernym, as in `such HYPERNYMS as`
OPENS = 1 << 5  # ^HYPERNYM: the hypernym has to open the sentence
SINGLE = 1 << 6  # HYPONYM: there is one, and no list
WHOLE_LIST = 1 << 7  # LIST: the hyponyms have to fill their brackets, or the rest of the sentence
APPOSED = 1 << 8  # HYPERNYM NAME
DEFINES = 1 << 9  # it is among the language's `definitions`
GLOSSARY = 1 << 10  # ENTRY

# The reading flags, which say how a statement was read. `confidence.py` explains and weighs each.
OF_NAME, OF_PHRASE, NARROWED, LATER_ITEM, UNSURE_ATTACHMENT, CUT_SHORT, DEFINITION = (1 << bit for bit in range(7))
VAGUE_NOUN, RELATION = 1 << 7, 1 << 8

# The columns of three arrays: the cues, the pairs that are found, and the items of a list.
CUE_START, CUE_STOP, SENTENCE, TRAITS, PREFIX_BIT, PATTERN = range(6)
HYPONYM_START, HYPONYM_STOP, HYPERNYM_START, HYPERNYM_STOP, CUE, READING = range(6)
START, END = range(2)

# A language's `style`. Its nouns come before their adjectives, as in French, or have capitals, as in German.
# Any language with neither flag is read as ENGLISH is.
ENGLISH, HEAD_FIRST, CAPITAL_NOUNS = 0, 1, 2

# The columns of `count_uses`.
AS_NOUN, AS_MODIFIER, AS_VERB, MID_SENTENCE, BEFORE_NOUN, AFTER_NOUN = range(6)
USES = 6

LONGEST_PHRASE, LONGEST_NAME, LONGEST_ASIDE = 5, 12, 60  # counted in tokens
