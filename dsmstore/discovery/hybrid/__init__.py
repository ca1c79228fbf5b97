"""One ranking from all the evidence that a store has. docs/discovery.md describes it.

index       one vocabulary, its spellings and its is-a graph, made when the store is written
votes       what patterns, spelling and neighbours propose for some terms
candidates  the pairs that are worth scoring
features    what is weighed for a pair
ranker      scores and searches; `supervised` also learns from a user's examples
support     the same evidence, for a person to check
"""
