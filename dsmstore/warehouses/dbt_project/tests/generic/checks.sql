{# NaN lies above every number in both engines, so it fails too. #}
{% test between(model, column_name, low=-1e308, high=1e308) %}
SELECT * FROM {{ model }} WHERE {{ column_name }} NOT BETWEEN {{ low }} AND {{ high }}
{% endtest %}

{% test unique_together(model, columns) %}
SELECT {{ columns | join(', ') }} FROM {{ model }} GROUP BY {{ columns | join(', ') }} HAVING count(*) > 1
{% endtest %}

{% test words(model, columns) %}
SELECT * FROM {{ model }}
WHERE {% for column in columns %}
  coalesce(trim(CAST({{ column }} AS TEXT)), '') = '' OR strpos(CAST({{ column }} AS TEXT), chr(9)) > 0
  {{ 'OR' if not loop.last }}
{% endfor %}
{% endtest %}
