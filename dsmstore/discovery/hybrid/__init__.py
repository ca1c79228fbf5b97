"""One ranking from all the evidence that a store has. docs/reference/discovery.md describes it.

index       one vocabulary, its spellings and its is-a graph, which `building` makes when the store is written
votes       what patterns, spelling and neighbours propose for some terms
candidates  the pairs that are worth scoring
features    what is weighed for a pair, and `weights`, the network that weighs it
ranker      scores and searches
support     the same evidence, for a person to check; `signals` says how much each kind counts

A question may bring more: `new_words`, `definitions`, a `background` store, and examples, which `supervised` and
`rejections` learn from and `lessons` keeps.
"""
