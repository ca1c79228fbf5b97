"""The constants of the grammar. Most are bit flags, so `token & (COMMA | STOP)` asks "is it a comma or a stop?"."""

# The classes of a token. It may have several. Most come from the word list of the same name in a language's file.
# CONTENT: a noun or an adjective. NOUN: it can head a phrase. MODIFIER: an adjective that adds little, as `famous`.
# KIND: `kind`, `type`. VAGUE: `factor`, `thing`. POSSESSIVE: `'s`.
CONTENT, NOUN, PLURAL, NAME, PARTICIPLE, MODIFIER, KIND, VAGUE, NUMBER, POSSESSIVE = (1 << bit for bit in range(10))
# DEFINITE: `the`. DETERMINER: `some`, `their`. SUBORDINATOR: `that`, `because`.
ARTICLE, DEFINITE, DETERMINER, OF, PREPOSITION, CONJUNCTION, SUBORDINATOR = (1 << bit for bit in range(10, 17))
# VERB includes auxiliaries. CONDITION: `if`. DOUBT: `might`, `perhaps`. OPEN and CLOSE: brackets.
PRONOUN, VERB, ADVERB, NEGATION, CONDITION, DOUBT, COMMA, OPEN, CLOSE, QUOTE = (1 << bit for bit in range(17, 27))
# STOP: `.`, `:` or a dash. NEW_LINE: it starts a line. IN_TERM: it is part of a known term. PARTICLE: `van` in a name.
# PAST and GERUND: participles in `-ed` and `-ing`. LABEL: a single capital or a Roman numeral, as in `vitamin D`.
STOP, QUESTION, NEW_LINE, IN_TERM, CAPITAL, PARTICLE, PAST, GERUND, OR, LABEL = (1 << bit for bit in range(27, 37))
# GLUED: no space comes before it. SIGN: the `+` of `C++`. HEAD: a noun that seldom modifies another noun.
# EPONYM: `disease` in `Crohn's disease`. TOPIC: a noun that after `the` means the thing just mentioned.
# UNKNOWN: the dictionary lacks it. ROLE: `poet` in `poet John Keats`.
SYMBOL, GLUED, SLASH, SIGN, HEAD, ACRONYM, EPONYM, TOPIC, UNKNOWN, ROLE = (1 << bit for bit in range(37, 47))
# UNMARKED: a plural that is spelled like its singular, as `sheep`. COUNTED: `three`. RELATIVE: `which`.
# ATTRIBUTE: it often modifies a noun. ADJECTIVAL: it ends like an adjective.
UNMARKED, COUNTED, ATTRIBUTE, RELATIVE, ADJECTIVAL = (1 << bit for bit in range(47, 52))
# SELECTOR: `main` in `the main crops are`. CAPTION: `Note` in `Note: ...`. INTRODUCES: a list's items follow it.
SELECTOR, CAPTION, INTRODUCES = (1 << bit for bit in range(52, 55))

# The traits of a pattern, by what is written in it.
HYPERNYM_FIRST = 1 << 0  # the hypernym is on the left of the cue
WANTS_PLURAL = 1 << 1  # HYPERNYMS
SUBJECT = 1 << 2  # SUBJECT
MAY_BE_VERB = 1 << 3  # like?
PREFIXED = 1 << 4  # words come before the hypernym, as in `such HYPERNYMS as`
OPENS = 1 << 5  # ^HYPERNYM
SINGLE = 1 << 6  # HYPONYM
WHOLE_LIST = 1 << 7  # LIST
APPOSED = 1 << 8  # HYPERNYM NAME
DEFINES = 1 << 9  # it is among the language's `definitions`
GLOSSARY = 1 << 10  # ENTRY

# How a statement was read. `confidence.py` explains and weighs each.
OF_NAME, OF_PHRASE, NARROWED, LATER_ITEM, UNSURE_ATTACHMENT, CUT_SHORT, DEFINITION = (1 << bit for bit in range(7))
VAGUE_NOUN, RELATION = (1 << bit for bit in range(7, 9))

# The columns of three arrays: the cues, the pairs that are found, and the items of a list.
CUE_START, CUE_STOP, SENTENCE, TRAITS, PREFIX_BIT, PATTERN = range(6)
HYPONYM_START, HYPONYM_STOP, HYPERNYM_START, HYPERNYM_STOP, CUE, READING = range(6)
START, END = range(2)

# A language's `style`: its nouns come before their adjectives (French), or have capitals (German). English is 0.
HEAD_FIRST, CAPITAL_NOUNS = 1, 2

# The columns of `count_uses`.
AS_NOUN, AS_MODIFIER, AS_VERB, MID_SENTENCE, BEFORE_NOUN, AFTER_NOUN = range(6)
USES = 6

LONGEST_PHRASE, LONGEST_NAME, LONGEST_ASIDE = 5, 12, 60  # in tokens
