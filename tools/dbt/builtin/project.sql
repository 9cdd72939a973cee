{# Where a node is built. #}

{% macro default__generate_database_name(custom_database_name=none, node=none) %}{{ return(target.database if custom_database_name is none else custom_database_name) }}{% endmacro %}
{% macro default__generate_schema_name(custom_schema_name=none, node=none) %}{{ target.schema }}{{ '_' ~ custom_schema_name | trim if custom_schema_name is not none }}{% endmacro %}
{% macro default__generate_alias_name(custom_alias_name=none, node=none) %}{{ custom_alias_name or node.name ~ ('_v' ~ node.version | replace('.', '_') if node.version) }}{% endmacro %}
{% macro generate_schema_name_for_env(custom_schema_name, node) %}{{ custom_schema_name if target.name == 'prod' and custom_schema_name is not none else target.schema }}{% endmacro %}

{# Relations. #}

{% macro load_relation(relation) %}{{ return(adapter.get_relation(relation.database, relation.schema, relation.identifier)) }}{% endmacro %}
{% macro load_cached_relation(relation) %}{{ return(dbt.load_relation(relation)) }}{% endmacro %}
{% macro get_columns_in_relation(relation) %}{{ return(adapter.get_columns_in_relation(relation)) }}{% endmacro %}
{% macro get_column_schema_from_query(select_sql, select_sql_header=none) %}{{ return(adapter.get_column_schema_from_query(select_sql)) }}{% endmacro %}
{% macro get_columns_in_query(select_sql) %}{{ return(adapter.get_column_schema_from_query(select_sql) | map(attribute='name') | list) }}{% endmacro %}
{% macro get_empty_subquery_sql(select_sql, select_sql_header=none) %}select * from ({{ select_sql ~ '\n' }}) as nothing where false limit 0{% endmacro %}
{% macro get_quoted_csv(column_names) %}{% for name in column_names %}{{ adapter.quote(name) }}{{ ', ' if not loop.last }}{% endfor %}{% endmacro %}
{% macro should_full_refresh() %}{{ return(config.get('full_refresh') is true) }}{% endmacro %}
{% macro should_store_failures() %}{{ return(false) }}{% endmacro %}

{# Hooks. #}

{% macro set_sql_header(config) %}{{ config.set('sql_header', caller()) }}{% endmacro %}
{% macro before_begin(sql) %}{{ sql }}{% endmacro %}
{% macro in_transaction(sql) %}{{ sql }}{% endmacro %}
{% macro after_commit(sql) %}{{ sql }}{% endmacro %}

{# The generic tests, for where a declarative one will not do. #}

{% macro default__get_where_subquery(relation) %}{{ return('(select * from ' ~ relation ~ ' where ' ~ config.get('where') ~ ') dbt_subquery' if config.get('where') else relation) }}{% endmacro %}

{% macro default__test_not_null(model, column_name) %}
select * from {{ model }} where {{ column_name }} is null
{% endmacro %}

{% macro default__test_unique(model, column_name) %}
select {{ column_name }} as unique_field, count(*) as n_records
from {{ model }}
where {{ column_name }} is not null
group by 1
having count(*) > 1
{% endmacro %}

{% macro default__test_accepted_values(model, column_name, values, quote=true) %}
select {{ column_name }} as value_field, count(*) as n_records
from {{ model }}
where ({{ column_name }}) not in ({% for value in values %}{{ "'" ~ value ~ "'" if quote else value }}{{ ', ' if not loop.last }}{% endfor %})
group by 1
{% endmacro %}

{% macro default__test_relationships(model, column_name, to, field) %}
select from_field
from (select {{ column_name }} as from_field from {{ model }}) as child
where from_field is not null
  and not exists (select 1 from (select {{ field }} as to_field from {{ to }}) as parent where to_field = from_field)
{% endmacro %}
