{# The SQL that dbt's cross-database macros stand for. Each line is one warehouse's form. #}

{% macro default__type_string() %}{{ api.Column.translate_type('string') }}{% endmacro %}

{% macro default__type_timestamp() %}{{ api.Column.translate_type('timestamp') }}{% endmacro %}

{% macro default__type_float() %}{{ api.Column.translate_type('float') }}{% endmacro %}

{% macro default__type_bigint() %}{{ api.Column.translate_type('bigint') }}{% endmacro %}

{% macro default__type_int() %}{{ api.Column.translate_type('integer') }}{% endmacro %}

{% macro default__type_boolean() %}{{ api.Column.translate_type('boolean') }}{% endmacro %}

{% macro default__type_numeric() %}numeric(28,6){% endmacro %}
{% macro bigquery__type_numeric() %}numeric{% endmacro %}
{% macro spark__type_numeric() %}decimal(28, 6){% endmacro %}
{% macro trino__type_numeric() %}decimal(28, 6){% endmacro %}

{% macro default__current_timestamp() %}current_timestamp{% endmacro %}
{% macro duckdb__current_timestamp() %}now(){% endmacro %}
{% macro postgres__current_timestamp() %}now(){% endmacro %}
{% macro redshift__current_timestamp() %}getdate(){% endmacro %}
{% macro snowflake__current_timestamp() %}convert_timezone('UTC', current_timestamp()){% endmacro %}
{% macro bigquery__current_timestamp() %}current_timestamp(){% endmacro %}
{% macro spark__current_timestamp() %}current_timestamp(){% endmacro %}

{% macro default__current_timestamp_backcompat() %}current_timestamp::{{ dbt.type_timestamp() }}{% endmacro %}
{% macro redshift__current_timestamp_backcompat() %}getdate(){% endmacro %}
{% macro bigquery__current_timestamp_backcompat() %}current_timestamp{% endmacro %}

{% macro default__current_timestamp_in_utc_backcompat() %}{{ dbt.current_timestamp_backcompat() }}{% endmacro %}
{% macro duckdb__current_timestamp_in_utc_backcompat() %}(now() at time zone 'utc')::{{ dbt.type_timestamp() }}{% endmacro %}
{% macro postgres__current_timestamp_in_utc_backcompat() %}(current_timestamp at time zone 'utc')::{{ dbt.type_timestamp() }}{% endmacro %}
{% macro redshift__current_timestamp_in_utc_backcompat() %}getdate(){% endmacro %}
{% macro snowflake__current_timestamp_in_utc_backcompat() %}convert_timezone('UTC', {{ dbt.current_timestamp_backcompat() }})::{{ dbt.type_timestamp() }}{% endmacro %}

{% macro default__cast(field, type) %}cast({{ field }} as {{ type }}){% endmacro %}

{% macro default__safe_cast(field, type) %}cast({{ field }} as {{ type }}){% endmacro %}
{% macro duckdb__safe_cast(field, type) %}try_cast({{ field }} as {{ type }}){% endmacro %}
{% macro trino__safe_cast(field, type) %}try_cast({{ field }} as {{ type }}){% endmacro %}
{% macro bigquery__safe_cast(field, type) %}safe_cast({{ field }} as {{ type }}){% endmacro %}
{% macro snowflake__safe_cast(field, type) %}{{ 'cast' if type | upper == 'VARIANT' else 'try_cast' }}({{ dbt.string_literal(field) if field is number else field }} as {{ type }}){% endmacro %}

{% macro default__cast_bool_to_text(field) %}cast({{ field }} as {{ dbt.type_string() }}){% endmacro %}
{% macro redshift__cast_bool_to_text(field) %}case when {{ field }} is true then 'true' when {{ field }} is false then 'false' end::text{% endmacro %}

{% macro default__any_value(expression) %}any_value({{ expression }}){% endmacro %}
{% macro duckdb__any_value(expression) %}arbitrary({{ expression }}){% endmacro %}
{% macro postgres__any_value(expression) %}min({{ expression }}){% endmacro %}
{% macro trino__any_value(expression) %}min({{ expression }}){% endmacro %}
{% macro spark__any_value(expression) %}first({{ expression }}){% endmacro %}

{% macro default__bool_or(expression) %}bool_or({{ expression }}){% endmacro %}
{% macro snowflake__bool_or(expression) %}boolor_agg({{ expression }}){% endmacro %}
{% macro bigquery__bool_or(expression) %}logical_or({{ expression }}){% endmacro %}
{% macro spark__bool_or(expression) %}max({{ expression }}){% endmacro %}

{% macro default__listagg(measure, delimiter_text="','", order_by_clause=none, limit_num=none) %}{% if limit_num %}array_to_string(array_slice(array_agg({{ measure }}){{ ' within group (' ~ order_by_clause ~ ')' if order_by_clause }}, 0, {{ limit_num }}), {{ delimiter_text }}){% else %}listagg({{ measure }}, {{ delimiter_text }}){{ ' within group (' ~ order_by_clause ~ ')' if order_by_clause }}{% endif %}{% endmacro %}
{% macro duckdb__listagg(measure, delimiter_text, order_by_clause, limit_num) %}{% if limit_num %}list_aggr((array_agg({{ measure }}{{ ' ' ~ order_by_clause if order_by_clause }}))[1:{{ limit_num }}], 'string_agg', {{ delimiter_text }}){% else %}string_agg({{ measure }}, {{ delimiter_text }}{{ ' ' ~ order_by_clause if order_by_clause }}){% endif %}{% endmacro %}
{% macro postgres__listagg(measure, delimiter_text, order_by_clause, limit_num) %}{% if limit_num %}array_to_string((array_agg({{ measure }}{{ ' ' ~ order_by_clause if order_by_clause }}))[1:{{ limit_num }}], {{ delimiter_text }}){% else %}string_agg({{ measure }}, {{ delimiter_text }}{{ ' ' ~ order_by_clause if order_by_clause }}){% endif %}{% endmacro %}
{% macro redshift__listagg(measure, delimiter_text, order_by_clause, limit_num) %}{{ exceptions.raise_compiler_error('dbt.listagg with a limit is not supported on Redshift') if limit_num }}listagg({{ measure }}, {{ delimiter_text }}){{ ' within group (' ~ order_by_clause ~ ')' if order_by_clause }}{% endmacro %}
{% macro bigquery__listagg(measure, delimiter_text, order_by_clause, limit_num) %}string_agg({{ measure }}, {{ delimiter_text }}{{ ' ' ~ order_by_clause if order_by_clause }}{{ ' limit ' ~ limit_num if limit_num }}){% endmacro %}
{% macro spark__listagg(measure, delimiter_text, order_by_clause, limit_num) %}array_join({{ 'slice(' if limit_num }}collect_list({{ measure }}){{ ', 1, ' ~ limit_num ~ ')' if limit_num }}, {{ delimiter_text }}){% endmacro %}
{% macro trino__listagg(measure, delimiter_text, order_by_clause, limit_num) %}array_join({{ 'slice(' if limit_num }}array_agg({{ measure }}{{ ' ' ~ order_by_clause if order_by_clause }}){{ ', 1, ' ~ limit_num ~ ')' if limit_num }}, {{ delimiter_text }}){% endmacro %}

{% macro default__array_construct(inputs=[], data_type=dbt.type_int()) %}array[{{ inputs | join(', ') }}]{{ '::' ~ data_type ~ '[]' if not inputs }}{% endmacro %}
{% macro snowflake__array_construct(inputs, data_type) %}array_construct({{ inputs | join(', ') }}){% endmacro %}
{% macro redshift__array_construct(inputs, data_type) %}array({{ inputs | join(', ') }}){% endmacro %}
{% macro spark__array_construct(inputs, data_type) %}array({{ inputs | join(', ') }}){% endmacro %}
{% macro bigquery__array_construct(inputs, data_type) %}{{ 'ARRAY<' ~ data_type ~ '>' if not inputs }}[{{ inputs | join(', ') }}]{% endmacro %}
{% macro trino__array_construct(inputs, data_type) %}{{ 'array[' ~ inputs | join(', ') ~ ']' if inputs else 'null' }}{% endmacro %}

{% macro default__array_concat(array_1, array_2) %}array_cat({{ array_1 }}, {{ array_2 }}){% endmacro %}
{% macro redshift__array_concat(array_1, array_2) %}array_concat({{ array_1 }}, {{ array_2 }}){% endmacro %}
{% macro bigquery__array_concat(array_1, array_2) %}array_concat({{ array_1 }}, {{ array_2 }}){% endmacro %}
{% macro spark__array_concat(array_1, array_2) %}concat({{ array_1 }}, {{ array_2 }}){% endmacro %}
{% macro trino__array_concat(array_1, array_2) %}concat({{ array_1 }}, {{ array_2 }}){% endmacro %}

{% macro default__array_append(array, new_element) %}array_append({{ array }}, {{ new_element }}){% endmacro %}
{% macro redshift__array_append(array, new_element) %}{{ dbt.array_concat(array, dbt.array_construct([new_element])) }}{% endmacro %}
{% macro bigquery__array_append(array, new_element) %}{{ dbt.array_concat(array, dbt.array_construct([new_element])) }}{% endmacro %}
{% macro spark__array_append(array, new_element) %}{{ dbt.array_concat(array, dbt.array_construct([new_element])) }}{% endmacro %}
{% macro trino__array_append(array, new_element) %}{{ dbt.array_concat(array, dbt.array_construct([new_element])) }}{% endmacro %}

{% macro default__concat(fields) %}{{ fields | join(' || ') }}{% endmacro %}
{% macro spark__concat(fields) %}concat({{ fields | join(', ') }}){% endmacro %}

{% macro default__hash(field) %}md5(cast({{ field }} as {{ dbt.type_string() }})){% endmacro %}
{% macro bigquery__hash(field) %}to_hex({{ dbt.default__hash(field) }}){% endmacro %}
{% macro trino__hash(field) %}lower(to_hex(md5(to_utf8(cast({{ field }} as varchar))))){% endmacro %}

{% macro default__length(expression) %}length({{ expression }}){% endmacro %}
{% macro redshift__length(expression) %}len({{ expression }}){% endmacro %}

{% macro default__position(substring_text, string_text) %}position({{ substring_text }} in {{ string_text }}){% endmacro %}
{% macro bigquery__position(substring_text, string_text) %}strpos({{ string_text }}, {{ substring_text }}){% endmacro %}

{% macro default__replace(field, old_chars, new_chars) %}replace({{ field }}, {{ old_chars }}, {{ new_chars }}){% endmacro %}

{% macro default__right(string_text, length_expression) %}right({{ string_text }}, {{ length_expression }}){% endmacro %}
{% macro bigquery__right(string_text, length_expression) %}case when {{ length_expression }} = 0 then '' else substr({{ string_text }}, -1 * ({{ length_expression }})) end{% endmacro %}
{% macro trino__right(string_text, length_expression) %}case when {{ length_expression }} = 0 then '' else substr({{ string_text }}, -1 * ({{ length_expression }})) end{% endmacro %}

{% macro default__split_part(string_text, delimiter_text, part_number) %}split_part({{ string_text }}, {{ delimiter_text }}, {{ part_number }}){% endmacro %}
{% macro duckdb__split_part(string_text, delimiter_text, part_number) %}string_split({{ string_text }}, {{ delimiter_text }})[{{ part_number }}]{% endmacro %}
{% macro postgres__split_part(string_text, delimiter_text, part_number) %}split_part({{ string_text }}, {{ delimiter_text }}, {% if part_number < 0 %}length({{ string_text }}) - length(replace({{ string_text }}, {{ delimiter_text }}, '')) + 2 + {% endif %}{{ part_number }}){% endmacro %}
{% macro trino__split_part(string_text, delimiter_text, part_number) %}split_part({{ string_text }}, {{ delimiter_text }}, {% if part_number < 0 %}length({{ string_text }}) - length(replace({{ string_text }}, {{ delimiter_text }}, '')) + 2 + {% endif %}{{ part_number }}){% endmacro %}
{% macro bigquery__split_part(string_text, delimiter_text, part_number) %}split({{ string_text }}, {{ delimiter_text }})[safe_offset({% if part_number < 0 %}length({{ string_text }}) - length(replace({{ string_text }}, {{ delimiter_text }}, '')) + 1 + {{ part_number }}{% else %}{{ part_number - 1 }}{% endif %})]{% endmacro %}
{% macro spark__split_part(string_text, delimiter_text, part_number) %}try_element_at(split({{ string_text }}, concat('\\Q', {{ delimiter_text }}, '\\E')), {{ part_number }}){% endmacro %}

{% macro default__string_literal(value) %}'{{ value }}'{% endmacro %}
{% macro bigquery__string_literal(value) %}'''{{ value }}'''{% endmacro %}

{% macro default__escape_single_quotes(expression) %}{{ expression | replace("'", "''") }}{% endmacro %}
{% macro snowflake__escape_single_quotes(expression) %}{{ expression | replace("'", "\\'") }}{% endmacro %}
{% macro bigquery__escape_single_quotes(expression) %}{{ expression | replace("'", "\\'") }}{% endmacro %}
{% macro spark__escape_single_quotes(expression) %}{{ expression | replace("'", "\\'") }}{% endmacro %}

{% macro default__equals(expr1, expr2) %}({{ expr1 }} = {{ expr2 }}){% endmacro %}

{% macro default__except() %}except{% endmacro %}
{% macro bigquery__except() %}except distinct{% endmacro %}

{% macro default__intersect() %}intersect{% endmacro %}
{% macro bigquery__intersect() %}intersect distinct{% endmacro %}

{% macro default__date(year, month, day) %}to_date('{{ modules.datetime.date(year, month, day) }}', 'YYYY-MM-DD'){% endmacro %}
{% macro duckdb__date(year, month, day) %}make_date({{ year }}, {{ month }}, {{ day }}){% endmacro %}
{% macro bigquery__date(year, month, day) %}date({{ year }}, {{ month }}, {{ day }}){% endmacro %}
{% macro spark__date(year, month, day) %}date '{{ modules.datetime.date(year, month, day) }}'{% endmacro %}
{% macro trino__date(year, month, day) %}date '{{ modules.datetime.date(year, month, day) }}'{% endmacro %}

{% macro default__date_trunc(datepart, date) %}date_trunc('{{ datepart }}', {{ date }}){% endmacro %}
{% macro bigquery__date_trunc(datepart, date) %}timestamp_trunc(cast({{ date }} as timestamp), {{ datepart }}){% endmacro %}

{% macro default__dateadd(datepart, interval, from_date_or_timestamp) %}dateadd({{ datepart }}, {{ interval }}, {{ from_date_or_timestamp }}){% endmacro %}
{% macro redshift__dateadd(datepart, interval, from_date_or_timestamp) %}dateadd({{ datepart }}, {{ interval }}, {{ from_date_or_timestamp }}){% endmacro %}
{% macro duckdb__dateadd(datepart, interval, from_date_or_timestamp) %}
  {%- set times, unit = {'quarter': (3, 'month'), 'week': (7, 'day')}.get(datepart | lower, (1, datepart | lower)) -%}
  {%- set count = 'cast(' ~ interval ~ ' as bigint)' -%}
  ({{ from_date_or_timestamp }} + {{ count if times == 1 else '(' ~ count ~ ' * ' ~ times ~ ')' }} * interval 1 {{ unit }}){% endmacro %}
{% macro postgres__dateadd(datepart, interval, from_date_or_timestamp) %}{{ from_date_or_timestamp }} + ((interval '1 {{ datepart }}') * ({{ interval }})){% endmacro %}
{% macro bigquery__dateadd(datepart, interval, from_date_or_timestamp) %}datetime_add(cast({{ from_date_or_timestamp }} as datetime), interval {{ interval }} {{ datepart }}){% endmacro %}
{% macro spark__dateadd(datepart, interval, from_date_or_timestamp) %}timestampadd({{ datepart }}, {{ interval }}, {{ from_date_or_timestamp }}){% endmacro %}
{% macro trino__dateadd(datepart, interval, from_date_or_timestamp) %}date_add('{{ datepart }}', {{ interval }}, {{ from_date_or_timestamp }}){% endmacro %}

{% macro default__datediff(first_date, second_date, datepart) %}datediff({{ datepart }}, {{ first_date }}, {{ second_date }}){% endmacro %}
{% macro redshift__datediff(first_date, second_date, datepart) %}datediff({{ datepart }}, {{ first_date }}, {{ second_date }}){% endmacro %}
{% macro duckdb__datediff(first_date, second_date, datepart) %}{% if datepart == 'week' %}{{ dbt.weeks_between(first_date, second_date, '//') }}{% else %}(date_diff('{{ datepart }}', {{ first_date }}::timestamp, {{ second_date }}::timestamp)){% endif %}{% endmacro %}
{% macro postgres__datediff(first_date, second_date, datepart) %}
  {%- set larger, times = {'quarter': ('year', 4), 'month': ('year', 12), 'hour': ('day', 24), 'minute': ('hour', 60), 'second': ('minute', 60),
    'millisecond': ('minute', 60000), 'microsecond': ('minute', 60000000)}.get(datepart, (none, 1)) -%}
  {%- set type = 'date' if datepart in ('year', 'quarter', 'month') else 'timestamp' -%}
  {%- set whole = 'floor' if datepart.endswith('second') -%}
  {%- if datepart == 'day' -%}
    (({{ second_date }})::date - ({{ first_date }})::date)
  {%- elif datepart == 'week' -%}
    {{ dbt.weeks_between(first_date, second_date, '/') }}
  {%- elif larger or datepart == 'year' -%}
    ({{ dbt.datediff(first_date, second_date, larger) ~ ' * ' ~ times ~ ' + ' if larger }}
    {%- for date in (second_date, first_date) %}{{ whole ~ '(' if whole }}date_part('{{ datepart }}', ({{ date }})::{{ type }}){{ ')' if whole }}{{ ' - ' if loop.first }}{% endfor %})
  {%- else -%}
    {{ exceptions.raise_compiler_error('dbt.datediff has no part ' ~ datepart) }}
  {%- endif -%}
{% endmacro %}
{% macro bigquery__datediff(first_date, second_date, datepart) %}datetime_diff(cast({{ second_date }} as datetime), cast({{ first_date }} as datetime), {{ datepart }}){% endmacro %}
{% macro spark__datediff(first_date, second_date, datepart) %}timestampdiff({{ datepart }}, {{ dbt.date_trunc(datepart, first_date) }}, {{ dbt.date_trunc(datepart, second_date) }}){% endmacro %}
{% macro trino__datediff(first_date, second_date, datepart) %}{% set shift = " + interval '1' day" if datepart == 'week' %}date_diff('{{ datepart }}', date_trunc('{{ datepart }}', cast({{ first_date }} as timestamp){{ shift }}), date_trunc('{{ datepart }}', cast({{ second_date }} as timestamp){{ shift }})){% endmacro %}
{% macro weeks_between(first, second, divided_by) -%}
  ({{ dbt.datediff(first, second, 'day') }} {{ divided_by }} 7 + case
    when date_part('dow', ({{ first }})::timestamp) <= date_part('dow', ({{ second }})::timestamp)
    then case when {{ first }} <= {{ second }} then 0 else -1 end
    else case when {{ first }} <= {{ second }} then 1 else 0 end end)
{%- endmacro %}

{% macro default__last_day(date, datepart) %}{{ dbt.default_last_day(date, datepart) }}{% endmacro %}
{% macro duckdb__last_day(date, datepart) %}{% if datepart == 'quarter' %}cast({{ dbt.dateadd('day', '-1', dbt.dateadd('month', '3', dbt.date_trunc(datepart, date))) }} as date){% else %}{{ dbt.default_last_day(date, datepart) }}{% endif %}{% endmacro %}
{% macro postgres__last_day(date, datepart) %}{% if datepart == 'quarter' %}cast({{ dbt.dateadd('day', '-1', dbt.dateadd('month', '3', dbt.date_trunc(datepart, date))) }} as date){% else %}{{ dbt.default_last_day(date, datepart) }}{% endif %}{% endmacro %}
{% macro default_last_day(date, datepart) %}cast({{ dbt.dateadd('day', '-1', dbt.dateadd(datepart, '1', dbt.date_trunc(datepart, date))) }} as date){% endmacro %}

{# The numbers from 1 to a bound that only the run knows, in the type that a sum of powers of two has. #}
{% macro duckdb__open_series(bound) %}select cast(n as double precision) as generated_number from generate_series(1, cast({{ bound }} as bigint)) as series(n){% endmacro %}
{% macro postgres__open_series(bound) %}select cast(n as double precision) as generated_number from generate_series(1, cast({{ bound }} as bigint)) as series(n){% endmacro %}
{% macro snowflake__open_series(bound) %}select cast(value as double) as generated_number from table(flatten(array_generate_range(1, cast({{ bound }} as bigint) + 1))){% endmacro %}
{% macro bigquery__open_series(bound) %}select cast(n as float64) as generated_number from unnest(generate_array(1, cast({{ bound }} as int64))) as n{% endmacro %}
{% macro spark__open_series(bound) %}select cast(n as double) as generated_number from (select explode(sequence(1, cast({{ bound }} as bigint))) as n){% endmacro %}
{% macro databricks__open_series(bound) %}select cast(n as double) as generated_number from (select explode(sequence(1, cast({{ bound }} as bigint))) as n){% endmacro %}

{% macro duckdb__generate_series(upper_bound) %}select n as generated_number from generate_series(1, cast({{ upper_bound }} as bigint)) as series(n){% endmacro %}
{% macro default__generate_series(upper_bound) %}
  {%- set bits = range(dbt.get_powers_of_two(upper_bound)) -%}
  with bit as (select 0 as n union all select 1)
  select generated_number
  from (
    select {% for i in bits %}b{{ i }}.n * power(2, {{ i }}) + {% endfor %}1 as generated_number
    from {% for i in bits %}bit as b{{ i }}{{ ' cross join ' if not loop.last }}{% endfor %}
  ) as numbers
  where generated_number <= {{ upper_bound }}
  order by generated_number
{% endmacro %}

{% macro default__get_powers_of_two(upper_bound) %}{{ return('{:b}'.format([upper_bound | int - 1, 1] | max) | length) }}{% endmacro %}

{% macro default__get_intervals_between(start_date, end_date, datepart) %}{{ return(run_query('select ' ~ dbt.datediff(start_date, end_date, datepart))[0][0] if execute else 1) }}{% endmacro %}

{% macro default__date_spine(datepart, start_date, end_date) %}
  select *
  from (
    select ({{ dbt.dateadd(datepart, 'row_number() over (order by 1) - 1', start_date) }}) as date_{{ datepart }}
    from ({{ dbt.generate_series(dbt.get_intervals_between(start_date, end_date, datepart)) }}) as numbers
  ) as periods
  where date_{{ datepart }} <= {{ end_date }}
{% endmacro %}
