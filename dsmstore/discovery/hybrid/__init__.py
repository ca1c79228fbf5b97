"""One ranking from all the evidence that there is. docs/how-it-works/discovery.md describes it.

When a store is written, `building` makes an `index` of its words, with their `spelling` and their is-a `graph`.
A question then goes through these modules:

method    looks up its words, and sets up the ranker
votes     finds what statements, spelling and `similarity` propose for each term
ranker    chooses the candidates to score, and takes them through the stages
features  describes each pair from the text, for the first model
signals   says how much each kind of evidence counts, for `explain`

The stages after the text are the `prior`, a `background` store, and the user's `examples`.

A *vote* is a hint that one word is a hypernym of another, such as a sentence that says so, or a shared last word.
A *canonical* word, or main form, stands for all its forms, as `apple` does for `Apple` and `apples`.
"""
