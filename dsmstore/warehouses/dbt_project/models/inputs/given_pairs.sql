{% if var('pairs') %}
SELECT CAST(hyponym AS TEXT) AS hyponym, CAST(hypernym AS TEXT) AS hypernym FROM {{ table_named(var('pairs')) }}
{% else %}
SELECT term AS hyponym, hypernym FROM {{ ref('hypernyms') }} WHERE hypernym IS NOT NULL
{% endif %}
