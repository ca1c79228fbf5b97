sources:
  - name: warehouse
    schema: "{{ var('tuples_schema') }}"
    quoting: {schema: true, identifier: true}
    tables:
      - name: tuples
        identifier: "{{ var('tuples_table') }}"
        description: How often, or how strongly, a word is joined to a context by a link. Repeated tuples add up.
        config:
          meta:
            external_location: >-
              {{ var('tuples_file') or '(FROM "%s"."%s")' | format(var('tuples_schema'), var('tuples_table')) }}
        data_tests:
          - words: {arguments: {columns: [word, link, context]}}
        columns:
          - name: weight
            description: A count, or a ready-made weight.
            data_tests: [not_null, between]

models:
  - name: observations
    description: The tuples that go into the space, trimmed, in NFC, and with repeats summed.
  - name: word_marginals
    description: The total and the entropy of each word's row, before weighting.
  - name: feature_marginals
    description: The total and the entropy of each feature's column, before weighting.
  - name: terms
    description: Each term of the search, with the word that it means. word_id is NULL for an unknown term.

  - name: features
    description: The weighted features of each word. A feature is a link and a context.
    data_tests:
      - unique_together: {arguments: {columns: [word, link, context]}}
    columns:
      - name: weight
        description: The weight under the variable weighting. Only weights above 0 are kept.
        data_tests:
          - between: {arguments: {low: 1.0e-45}}
      - name: rank
        description: Counts from 1 within a word, by falling weight, and then by link and context.

  - name: words
    description: Each word that has a feature, with the totals that the measures read.
    columns:
      - name: word
        data_tests: [unique, not_null]
      - {name: pos, description: "The part of speech, where nine words in ten end in -n, -v, -j or -r."}
      - {name: key, description: "The word without case or suffix, which lookup finds it by."}
      - {name: features, description: The number of its features.}
      - {name: frequency, description: Its total before weighting.}
      - {name: total, description: The sum of its weights.}
      - {name: norm, description: The Euclidean length of its weights.}
      - {name: entropy, description: "The entropy of its unweighted row, in bits."}
      - {name: feature_entropy, description: "The median entropy of its top 50 features, in bits."}

  - name: hypernyms
    description: The top k hypernyms of each term, by the variable measure. An unknown term has one row, of NULLs.
    data_tests:
      - unique_together: {arguments: {columns: [term, rank]}}
    columns:
      - name: hypernym
        data_tests:
          - relationships: {arguments: {to: ref('words'), field: word}}
      - name: score
        data_tests: [between]
