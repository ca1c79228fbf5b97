"""From text to tokens, terms, contexts and is-a pairs. `reader` is the way in for plain text."""
