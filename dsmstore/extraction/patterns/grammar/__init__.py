"""The grammar that reads the noun phrases on each side of a cue. A cue is a pattern's fixed words, as `such as`.

The grammar never sees words. It gets `tokens`, an array with the class flags (see `flags.py`) of each token of one
sentence. So one grammar serves every language, with or without a tagger. For example:

    position  0        1     2        3     4   5       6            7       8
    word      We       saw   animals  such  as  dogs    and          cats    .
    classes   PRONOUN  VERB  NOUN     -     -   NOUN    CONJUNCTION  NOUN    STOP
                             PLURAL             PLURAL               PLURAL

1. `cues.find_cues` finds `such as`. Its first position, 3, is called `cue`, and the one behind it, 5, is `after`.
2. `statements.find_pairs` takes each cue in turn, and is the place to start reading. It calls the steps below.
3. `names.read_in_context` corrects the classes from their neighbours, and joins the words of each name.
4. `lists.list_after` reads the phrases on the right into the array `right`: (5, 6) and (7, 8).
5. `statements.examples` reads the left side into `left`, with `hypernyms.hypernym_before`: (2, 3). Where the
   hypernym is on the right instead ("a dog is an animal"), `statements.predicates` does it, with `lists.subjects`.
6. `phrases.as_hyponym` and `phrases.as_hypernym` trim each phrase to the words that are stored.

These names mean the same in every module:

    start, stop   a phrase, as in a slice. `return start, start` gives an empty one, which means "no usable phrase"
    style         the language's flags: ENGLISH, HEAD_FIRST (French) or CAPITAL_NOUNS (German)
    traits        the pattern's flags
    clause        the flags of all the tokens between the start of the clause and the cue
    reading       flags for the details of a statement that make it more or less likely to be true
    aside         a remark in brackets

Two idioms are everywhere. `token & (A | B)` means "it is A or B", and `token & (A | B) == A` means "it is A and not B".

For a large text, `engines.native` compiles these modules, so they use only numbers and arrays, and allocate nothing.
For a small text they run as plain Python, so `print` and a debugger work. To change a rule, first add its sentence
to tests/extraction/test_patterns.py.
"""
