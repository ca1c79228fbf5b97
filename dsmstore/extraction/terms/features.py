"""The features that the rankers of terms read. A share is of the candidate's uses, unless it says otherwise.

TEXT says how the text uses a candidate, and measures.py works it out for every one. FIELD says how well a candidate
fits the corpus's subject, and field.py works it out only for the likeliest.
`python -m training.terms.fit --ablate` shows what each is worth.
"""

from dsmstore.models.ranking.features import Feature

TEXT = [
    Feature(
        "text_size", "The number of tokens in the text, up to 20,000. In a short text, a single use counts for more."
    ),
    Feature("size", "The number of its tokens."),
    Feature("links", "The number of its tokens that are links, such as `of`."),
    Feature("frequency", "Its count, divided by the least count of a candidate.", 1),
    Feature("burstiness", "Its mean count in the sections that have it."),
    Feature("share_of_rarest", "Its count, divided by that of its rarest word."),
    Feature("share_of_commonest", "Its count, divided by that of its commonest word."),
    Feature("freedom", "The share in which the phrase does not go on, on the side where it most often does.", 1),
    Feature("free_uses", "The number of those uses, divided by the least count of a candidate.", 1),
    Feature("nested", "The share that one longer candidate takes: `axis wind turbine` has nearly 1."),
    Feature("left_stop", "The share that follows punctuation or a conjunction, or begins a sentence."),
    Feature("left_determiner", "The share that follows a determiner."),
    Feature("left_of", "The share that follows `of`."),
    Feature("opens_phrase", "The share that follows a determiner or any preposition."),
    Feature("right_stop", "The share that comes before punctuation or a conjunction, or ends a sentence.", 1),
    Feature("right_pronoun", "The share that comes before a pronoun or an auxiliary, such as `is`.", 1),
    Feature("closes_phrase", "The share that comes before any of those, or before a preposition."),
    Feature("right_repeats", "Its count for each distinct word that follows it."),
    Feature("title_case", "The share in which all its words have capitals, as in a name."),
    Feature("mixed_case", "The share in which only some of its words have capitals, as in `Acme blender`."),
    Feature("abbreviated", "The share in which it is written as an abbreviation that the text spells out."),
    Feature("near_capitals", "The percentage of capitalised tokens in its sentences. A bibliography has many."),
    Feature("head_title_case", "The share of its head's uses that have a capital."),
    Feature("head_right_stop", "The share of its head's uses that come before punctuation, as a noun's often do."),
    Feature("head_right_word", "The share of its head's uses that come before a word, as an adjective's often do."),
    Feature("head_zipf", "How common its head is in general text."),
    Feature("head_is_identifier", "Whether its head has an underscore or a slash, as `pg_dump` has."),
    Feature("head_in_dictionary", "Whether the dictionary of lemmas has its head."),
    Feature("modifier_right_word", "The share of its outermost modifier's uses that come before a word."),
    Feature(
        "most_as_verb", "For its most verb-like word, the share of uses after a pronoun or before a determiner.", -1
    ),
    Feature("modifier_is_general", "Whether that modifier could go with anything, as `new` and `different` can.", -1),
    Feature("modifier_is_participle", "Whether that modifier is a participle, as in `modified blade`."),
    Feature("least_letters", "The number of plain letters in its shortest word. A symbol such as `λr` has few."),
    Feature("least_in_dictionary", "Whether the dictionary of lemmas has all its words."),
    Feature("least_zipf", "How common its rarest word is in general text."),
    Feature("least_keyness", "How much commoner its least typical word is here than in general text.", 1),
    Feature(
        "most_stem_keyness", "The same for its most typical word, with all words that have the same first letters."
    ),
]
FIELD = [
    Feature(
        "least_family_score", "For the weakest of its words, the mean score of the other candidates with that word."
    ),
    Feature("most_family_score", "The same for the strongest of its words."),
    Feature(
        "least_family_size", "For the weakest of its words, the summed score of the other candidates with that word."
    ),
    Feature("most_family_size", "The same for the strongest of its words."),
    Feature("lexicon_name", "The probability that it means a person, a place or another name of the lexicon."),
    Feature("lexicon_depth", "The depth of its senses in the lexicon. It is missing if the lexicon has no such noun."),
    Feature("lexicon_fit", "How near the subject of its senses is to the field."),
    Feature("head_lexicon_fit", "The same for its head."),
    Feature("termhood", "The encoder's log-odds that it is a whole noun term.", 1),
    Feature("centrality", "The cosine of its topic vector and that of the field.", 1),
    Feature("density", "The mean cosine of its topic vector and those of the nearest candidates."),
    Feature("predicted_score", "Its first score, as the other candidates' vectors and scores predict it.", 1),
]
