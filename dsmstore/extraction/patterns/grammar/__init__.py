"""Noun phrases and lists on each side of an is-a cue. `engines.native` compiles these loops.

They see no words, only each token's classes, so one grammar serves every language, tagged or not. `f` is always the
classes of one sentence. A reading that is in some doubt is marked so, and one in much doubt gives nothing.
"""
