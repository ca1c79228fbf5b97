{% macro table_named(name) -%}
  {%- for part in name.split('.') %}{{ adapter.quote(part.replace('"', '""')) }}{{ '.' if not loop.last }}{% endfor -%}
{%- endmacro %}

{% macro text(value) -%}
  {{ dbt.string_literal(dbt.escape_single_quotes(value)) }}
{%- endmacro %}

{# PostgreSQL guesses that a join on two columns gives few rows, and would then loop over the next table. #}
{% macro avoid_nested_loops() -%}
  {% if target.type == 'postgres' %}SET LOCAL enable_nestloop = off; SET LOCAL jit = off{% endif %}
{%- endmacro %}

{% macro analyze(relation) -%}
  {% if target.type == 'postgres' %}ANALYZE {{ relation }}{% endif %}
{%- endmacro %}
