name: dsmstore
profile: dsmstore

flags:
  send_anonymous_usage_stats: false

models:
  dsmstore:
    +materialized: table
    +pre-hook: "{{ avoid_nested_loops() }}"
    +post-hook: "{{ analyze(this) }}"
    inputs:
      +materialized: ephemeral
    weightings:
      +materialized: ephemeral
    searches:
      +materialized: ephemeral

vars:
  # The tuples: a table of word, link, context and weight. DuckDB reads the file instead, unless that is "".
  tuples_schema: dsmstore
  tuples_table: tuples
  tuples_file: data/tuples.parquet

  # The space, as the store had it. The weightings are the files of models/weightings.
  weighting: $weighting
  kept_links: $kept_links  # regular expressions
  dropped_links: $dropped_links
  min_weight: $min_weight
  top_features: $top_features

  # The search. The measures are the files of models/searches.
  measure: invcl
  k: 10
  terms: null  # schema.table with a column term. By default, the term_count most frequent words.
  term_count: 20
  pairs: null  # schema.table with the columns hyponym and hypernym. By default, what the search found.
