package templated

import "rocky/parse/dialect"

// noCatalogs is the "catalog" template of a warehouse whose names have two parts. A database is then a schema.
const noCatalogs = "-"

// ansi has every template. An empty one is a thing that the warehouse cannot do, or does not need.
func ansi() Templates {
	const here = " WHERE table_catalog = current_database()"
	return Templates{
		"catalog":        "",
		"start_session":  "",
		"begin":          "BEGIN",
		"create_catalog": "",
		"drop_catalog":   "",
		"create_schema":  "CREATE SCHEMA IF NOT EXISTS {schema}",
		"drop_schema":    "DROP SCHEMA IF EXISTS {schema} CASCADE",

		"define_table":  "CREATE TABLE IF NOT EXISTS {table} ({columns})",
		"create_table":  "CREATE TABLE {table} AS",
		"create_view":   "CREATE VIEW {table} AS",
		"replace_table": "CREATE OR REPLACE TABLE {table} AS",
		"replace_view":  "CREATE OR REPLACE VIEW {table} AS",
		"swap":          "",
		"merge":         "yes",
		"drop_table":    "DROP TABLE IF EXISTS {table}",
		"drop_view":     "DROP VIEW IF EXISTS {table}",
		"add_column":    "ALTER TABLE {table} ADD COLUMN {column} {type}",

		"list_schemas": "SELECT schema_name FROM information_schema.schemata WHERE catalog_name = current_database()",
		"list_tables":  "SELECT table_schema, table_name FROM information_schema.tables" + here,
		"list_views":   "SELECT table_schema, table_name FROM information_schema.tables" + here + " AND table_type = 'VIEW'",
		"list_columns": "SELECT table_schema, table_name, column_name, data_type, is_nullable FROM information_schema.columns" + here + " ORDER BY 1, 2, ordinal_position",

		"type_varchar": "",
		"type_boolean": "",
		"nullable":     "{type}",
		"cast":         "CAST({value} AS {type})",
		"same":         "({a} IS NOT DISTINCT FROM {b})",
		"same_key":     "",
		"matches":      "regexp_like({value}, {pattern})",
		"now":          "CURRENT_TIMESTAMP",
		"before":       "{time} - INTERVAL '{count}' {unit}",
		"age":          "CAST(EXTRACT(EPOCH FROM CURRENT_TIMESTAMP) - EXTRACT(EPOCH FROM {time}) AS BIGINT)",
		"sample":       "SELECT * FROM (\n{query}\n) AS sampled LIMIT {limit}",

		"grant":       "",
		"revoke":      "",
		"list_grants": "",
		"tag":         "",
	}
}

// baseNamed gives standard SQL for a name that has no templates of its own, read as PostgreSQL's if it is no dialect that we know.
func baseNamed(name string) (*dialect.Dialect, Templates) {
	switch name {
	case "duckdb":
		return dialect.DuckDB, Templates{"start_session": "SET TimeZone = 'UTC'", "matches": "regexp_matches({value}, {pattern})"}
	case "sqlite":
		return dialect.DuckDB, sqlite()
	case "trino":
		return dialect.Trino, trino()
	case "spark":
		return dialect.Spark, spark()
	case "databricks":
		return dialect.Databricks, databricks()
	case "clickhouse":
		return dialect.ClickHouse, clickhouse()
	case "snowflake":
		return dialect.Snowflake, snowflake()
	}
	syntax := dialect.Named(name)
	if syntax == nil {
		syntax = dialect.Postgres
	}
	return syntax, Templates{"start_session": "SET TIME ZONE 'UTC'", "replace_table": "", "replace_view": "", "matches": "({value} ~ {pattern})"}
}

// sqlite gives types to values and not to columns, so a cast keeps as text what does not read back as the same number.
func sqlite() Templates {
	const kept = "FROM sqlite_master m WHERE m.type IN ('table', 'view') AND m.name NOT LIKE 'sqlite\\_%' ESCAPE '\\'"
	return Templates{
		"catalog": noCatalogs, "create_schema": "", "replace_table": "", "replace_view": "", "merge": "", "begin": "BEGIN IMMEDIATE",
		"list_schemas": "SELECT 'main'",
		"list_tables":  "SELECT 'main', m.name " + kept,
		"list_views":   "SELECT 'main', m.name " + kept + " AND m.type = 'view'",
		"list_columns": "",
		"cast":         "CASE WHEN CAST(CAST({value} AS NUMERIC) AS TEXT) = {value} THEN CAST({value} AS NUMERIC) ELSE {value} END",
		"same":         "({a} IS {b})",
		"matches":      "({value} REGEXP {pattern})",
		"before":       "datetime({time}, '-{count} {unit}')",
		"age":          "CAST((julianday('now') - julianday({time})) * 86400 AS INTEGER)",
	}
}

// trino compares every pair of rows for a join on IS NOT DISTINCT FROM, so a key is also compared as text.
func trino() Templates {
	const listed = " WHERE table_schema <> 'information_schema'"
	return Templates{
		"list_schemas": "SELECT schema_name FROM {catalog}.information_schema.schemata",
		"list_tables":  "SELECT table_schema, table_name FROM {catalog}.information_schema.tables" + listed,
		"list_views":   "SELECT table_schema, table_name FROM {catalog}.information_schema.views" + listed,
		"list_columns": "SELECT table_schema, table_name, column_name, data_type, is_nullable FROM {catalog}.information_schema.columns" + listed + " ORDER BY 1, 2, ordinal_position",
		"same_key":     "(format('%s', {a}) = format('%s', {b}) AND {a} IS NOT DISTINCT FROM {b})",
		"before":       "date_add('{unit}', -{count}, {time})",
		"age":          "date_diff('second', CAST({time} AS timestamp with time zone), CURRENT_TIMESTAMP)",
	}
}

// spark keeps tables in Delta Lake. Only by mapping columns to names can that hold a name with a space.
func spark() Templates {
	const delta = " USING delta TBLPROPERTIES ('delta.columnMapping.mode' = 'name')"
	return Templates{
		"catalog":       "spark_catalog",
		"start_session": "SET TIME ZONE 'UTC'",
		"define_table":  "CREATE TABLE IF NOT EXISTS {table} ({columns})" + delta,
		"create_table":  "CREATE TABLE {table}" + delta + " AS",
		"replace_table": "CREATE OR REPLACE TABLE {table}" + delta + " AS",
		"list_schemas":  "SHOW SCHEMAS IN {catalog}",
		"list_tables":   "SHOW TABLES IN {schema}",
		"list_views":    "SHOW VIEWS IN {schema}",
		"list_columns":  "",
		"type_varchar":  "STRING",
		"same":          "({a} <=> {b})",
		"before":        "{time} - INTERVAL {count} {unit}",
		"age":           "unix_timestamp() - unix_seconds(CAST({time} AS TIMESTAMP))",
	}
}

// databricks is reached with no session. Its SQL warehouses are in UTC unless they are set otherwise.
func databricks() Templates {
	t := spark()
	t["catalog"], t["start_session"] = "", ""
	return t
}

// clickhouse has no MERGE, and its DELETE is no part of an INSERT, so a write that replaces rows replaces the table.
func clickhouse() Templates {
	const engine, listed = " ENGINE = MergeTree ORDER BY tuple()", " WHERE lower(database) NOT IN ('system', 'information_schema')"
	return Templates{
		"catalog": noCatalogs, "merge": "",
		"create_schema": "CREATE DATABASE IF NOT EXISTS {schema}",
		"drop_schema":   "DROP DATABASE IF EXISTS {schema}",
		"define_table":  "CREATE TABLE IF NOT EXISTS {table} ({columns})" + engine,
		"create_table":  "CREATE TABLE {table}" + engine + " AS",
		"replace_table": "CREATE OR REPLACE TABLE {table}" + engine + " AS",
		"list_schemas":  "SELECT name FROM system.databases",
		"list_tables":   "SELECT database, name FROM system.tables" + listed + " AND NOT is_temporary",
		"list_views":    "SELECT database, name FROM system.tables" + listed + " AND engine = 'View'",
		"list_columns":  "SELECT database, table, name, type, if(type LIKE '%Nullable(%', 'YES', 'NO') FROM system.columns" + listed + " ORDER BY 1, 2, position",
		"type_varchar":  "String",
		"type_boolean":  "Bool",
		"nullable":      "Nullable({type})",
		"same":          "(ifNull({a} = {b}, 0) OR {a} IS NULL AND {b} IS NULL)",
		"same_key":      "isNotDistinctFrom({a}, {b})",
		"matches":       "match({value}, {pattern})",
		"now":           "now()",
		"before":        "{time} - INTERVAL {count} {unit}",
		"age":           "dateDiff('second', {time}, now())",
	}
}

// snowflake commits at each CREATE. Its REGEXP_LIKE must match the whole text.
func snowflake() Templates {
	const listed = " WHERE table_catalog = {catalog_text} AND table_schema <> 'INFORMATION_SCHEMA'"
	return Templates{
		"replace_table": "CREATE OR REPLACE TABLE {table} COPY GRANTS AS",
		"replace_view":  "CREATE OR REPLACE VIEW {table} COPY GRANTS AS",
		"list_schemas":  "SELECT schema_name FROM {catalog}.information_schema.schemata WHERE catalog_name = {catalog_text}",
		"list_tables":   "SELECT table_schema, table_name FROM {catalog}.information_schema.tables" + listed,
		"list_views":    "SELECT table_schema, table_name FROM {catalog}.information_schema.views" + listed,
		"list_columns": "SELECT table_schema, table_name, column_name, CASE WHEN data_type = 'NUMBER' THEN 'NUMBER(' || numeric_precision || ',' || numeric_scale || ')' ELSE data_type END, is_nullable" +
			" FROM {catalog}.information_schema.columns" + listed + " ORDER BY 1, 2, ordinal_position",
		"matches": "(REGEXP_COUNT({value}, {pattern}) > 0)",
		"before":  "DATEADD({unit}, -{count}, {time})",
		"age":     "DATEDIFF(SECOND, {time}, CURRENT_TIMESTAMP())",
	}
}
