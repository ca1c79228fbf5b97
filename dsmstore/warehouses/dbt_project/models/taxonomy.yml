# The saved taxonomy. DuckDB reads the files in data/, and PostgreSQL the views that `dsmstore export --to postgres` makes.
sources:
  - name: taxonomy
    schema: "{{ var('tuples_schema') }}"
    quoting: {schema: true, identifier: true}
    config:
      meta:
        external_location: "data/{name}.parquet"
    tables:
      - {name: concepts, description: "Each concept's id, preferred label and definition."}
      - {name: labels, description: Every label of each concept.}
      - {name: broader, description: Each concept with each of its parents.}
      - {name: ancestors, description: "Each concept with each of its ancestors, once, and with itself at distance 0."}
      - {name: decisions, description: The decisions of reviewers that hold.}
