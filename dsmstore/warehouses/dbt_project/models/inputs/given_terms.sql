{% if var('terms') %}
SELECT CAST(term AS TEXT) AS term FROM {{ table_named(var('terms')) }}
{% else %}
SELECT word AS term FROM {{ ref('words') }} ORDER BY frequency DESC, word LIMIT {{ var('term_count') | int }}
{% endif %}
