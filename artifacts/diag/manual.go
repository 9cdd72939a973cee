package diag

import "strings"

// The entries are built on demand, so that a command that explains nothing pays nothing.

// files takes paths and texts in turn.
func files(pathsAndTexts ...string) (list []ExampleFile) {
	for i := 0; i < len(pathsAndTexts); i += 2 {
		list = append(list, ExampleFile{Path: pathsAndTexts[i], Text: pathsAndTexts[i+1]})
	}
	return list
}

// orders is an example of one model.
func orders(query string, others ...string) []ExampleFile {
	return append(files("models/orders.sql", query), files(others...)...)
}

func configured(query, sidecar string) []ExampleFile {
	return orders(query, "models/orders.toml", sidecar)
}

func contracted(query, contract string) []ExampleFile {
	return orders(query, "models/orders.contract.toml", contract)
}

func stored(example []ExampleFile) []ExampleFile {
	return append(files("rocky.toml", "[adapter]\ntype = \"duckdb\"\npath = \"shop.duckdb\""), example...)
}

func readingManual() []Explanation {
	return []Explanation{{
		Code: MissingVariable, Title: "A variable has no value",
		Cause: "A model reads `@var(name)`, or a config reads `${NAME}`, and neither a value nor a default is given.\nA `--var` that no model reads is reported under this code too.",
		Fix:   "pass `--var name=value`, set it under `[vars]` in rocky.toml, or write `@var(name, default)`.",
		Files: orders("SELECT '@var(region)' AS region"),
	}, {
		Code: Syntax, Title: "Syntax error",
		Cause: "The text is not a query in the model's dialect, or not a pipeline of the `.rocky` language.",
		Fix:   "correct the text at the marked place. `--dialect` sets the dialect where it is not the adapter's.",
		Files: orders("SELECT (1 + 2 AS total"),
	}, {
		Code: NotOneQuery, Title: "A model is not exactly one query",
		Cause: "The file is empty, holds a second statement, or holds a statement that is no query.",
		Fix:   "keep one query in the file. rocky writes the statements that store its rows.",
		Files: orders("SELECT 1 AS id;\nDELETE FROM raw.orders"),
	}, {
		Code: UnreadableFile, Title: "A file cannot be read as text",
		Cause: "The system refuses to read the file, or it is neither UTF-8 nor UTF-16 with a byte-order mark.",
		Fix:   "check its permissions, and save it as UTF-8.",
		Files: []ExampleFile{{"models/orders.sql", "SELECT 'caf\xe9' AS shop", "SELECT 'café' AS shop, saved as Latin-1"}},
	}, {
		Code: BadConfig, Title: "Invalid configuration",
		Cause: "A TOML file or a model's front matter does not parse, has an unknown key, or gives a key a value that it\ncannot have.",
		Fix:   "correct the marked key. An unknown key is never ignored.",
		Files: configured("SELECT 1 AS id", "[stratgy]\ntype = \"view\""),
	}, {
		Code: UnsafeVariable, Title: "A variable's value would change the query around it",
		Cause:    "Where it stands, the value would end a string, open a comment or add a statement.",
		Fix:      "put the variable inside a string, as `'@var(name)'`, where any value is escaped.",
		Files:    orders("SELECT @var(n) AS n"),
		Commands: []string{"rocky compile --var 'n=1; DROP TABLE orders'"},
	}, {
		Code: OverLimit, Title: "A file is too large, or nests too deeply",
		Cause: "A model's file is larger than 16 MiB, or its brackets nest deeper than the parser follows.",
		Fix:   "keep data in a table or a data file, and split deep expressions into CTEs.",
		Files: []ExampleFile{{
			"models/orders.sql", "SELECT " + strings.Repeat("(", 20_000) + "1" + strings.Repeat(")", 20_000),
			"a number inside 20,000 pairs of parentheses",
		}},
	}, {
		Code: Unsupported, Title: "A feature is not supported",
		Cause: "The project uses a setting that Rocky has and this program does not. It is refused, because ignoring it\nwould do something other than what the project asks.",
		Fix:   "remove the setting, or leave the model out with `--exclude`.",
		Files: configured("SELECT 1 AS id", "[budget]\nmax_usd = 5.0"),
	}, {
		Code: StraySidecar, Title: "A sidecar has no model",
		Cause: "A `.toml` file lies among the models with no `.sql` or `.rocky` file of its name. The model that it was\nmeant for would be built without it.",
		Fix:   "rename it or remove it.",
		Files: orders("SELECT 1 AS id", "models/order.toml", "[strategy]\ntype = \"view\""),
	}, {
		Code: UnknownSyntax, Title: "Syntax that rocky does not know",
		Cause: "The query may be valid on its warehouse, but rocky cannot follow all of it. The model still runs after the\nmodels that it names. Its columns are not checked, and its lineage is partial.",
		Fix:   "nothing, if the warehouse accepts the query.",
		Files: orders("SELECT id FROM raw.orders CONNECT SIDEWAYS BY id"), Commands: []string{"rocky compile --dialect snowflake"},
	}}
}

func graphManual() []Explanation {
	return []Explanation{{
		Code: DuplicateTarget, Title: "Two models write one table",
		Cause: "Their targets are the same table under the warehouse's rule for case, so each run would replace one\nmodel's rows with the other's.",
		Fix:   "give one of them another `[target]` schema or table.",
		Files: orders("SELECT 1 AS id", "models/sales.sql", "SELECT 2 AS id", "models/sales.toml", "[target]\ntable = \"orders\""),
	}, {
		Code: Cycle, Title: "Models or macros form a cycle",
		Cause: "A model reads itself through other models, so none of them can be built first. Or a macro calls itself,\ndirectly or through others, so it cannot be inlined.",
		Fix:   "move what the models share into one that both read. In a macro, use `WITH RECURSIVE`.",
		Files: orders("SELECT id FROM sales", "models/sales.sql", "SELECT id FROM orders"),
	}, {
		Code: DuplicateName, Title: "A name is defined twice",
		Cause: "Two models have one name, two macros have one name and number of parameters, or a macro repeats a\nparameter. Names match in any case, and in every folder.",
		Fix:   "rename one of them. A model is named by its file, or by `name` in its config.",
		Files: orders("SELECT 1 AS id", "models/old/orders.sql", "SELECT 2 AS id"),
	}, {
		Code: UnknownRelation, Title: "No such model or table",
		Cause: "`depends_on` names no model, a bare name in a query is neither a model nor a table of the warehouse, or\na run needs a table that is not there: that of a model which is not selected and has not been built, or a\nsource which only a seed describes. A `relationships` test needs its `to_table` too.",
		Fix:   "correct the name, load the source, or select the missing model too, as in `--select +orders`.",
		Files: configured("SELECT 1 AS id", "depends_on = [\"customers\"]"),
	}, {
		Code: ReadsOwnTarget, Title: "A model would replace its own source",
		Cause: "The model reads the table that it rebuilds, so a run would destroy its input.",
		Fix:   "give the model another name, or another `[target]` schema or table.",
		Files: configured("SELECT id FROM raw.orders", "[target]\nschema = \"raw\""),
	}, {
		Code: UnseenRelation, Title: "A table is not known",
		Cause: "The name is no model, and no such table has been seen. It may be loaded before the run, so this is no\nerror, but its columns are not checked.",
		Fix:   "correct the name, load the table, or name it with its schema.",
		Files: orders("SELECT id FROM raw_orders"),
	}, {
		Code: StaleSources, Title: "The columns of sources could not be read",
		Cause: "The warehouse could not be opened, most often because another program holds the DuckDB file. Its tables are\nchecked against the schemas last seen, or not at all. Or `data/seed.sql` failed, or a seed file or a file that\na model names could not be read, and the columns that it would give are not checked.",
		Fix:   "remove the cause that the message gives, and compile again.",
		Files: stored(orders("SELECT id FROM raw.orders", "shop.duckdb", "not a database")),
	}}
}

func typeManual() []Explanation {
	const idIsInteger = "[[columns]]\nname = \"id\"\ntype = \"INTEGER\""
	return []Explanation{{
		Code: TypeError, Title: "The warehouse would refuse the query",
		Cause: "A column is unknown or ambiguous, no function takes the arguments, or a clause is misused. It is reported\nonly with proof: a source with no known schema raises nothing.",
		Fix:   "correct the marked expression. `rocky describe` shows each model's columns and types.",
		Files: orders("SELECT 1 AS amount", "models/revenue.sql", "SELECT amout FROM orders"),
	}, {
		Code: RequiredColumnMissing, Title: "A column that the contract requires is missing",
		Cause: "The contract lists the column under `required`, and the model does not return it.",
		Fix:   "return the column, or change the contract together with the model's consumers.",
		Files: contracted("SELECT 1 AS id", "[rules]\nrequired = [\"amount\"]"),
	}, {
		Code: ContractTypeMismatch, Title: "A column's type breaks the contract",
		Cause: "The column has another type than the one that its contract gives.",
		Fix:   "cast the column, or change the contract.",
		Files: contracted("SELECT CAST(1 AS VARCHAR) AS id", idIsInteger),
	}, {
		Code: ContractNullability, Title: "A column can be NULL, and the contract forbids it",
		Cause: "The contract says `nullable = false`, and the query itself makes NULLs in the column, with an outer join\nor a `TRY_CAST`.",
		Fix:   "filter those rows out, give the column a default with `COALESCE`, or change the contract.",
		Files: contracted("SELECT TRY_CAST(code AS INTEGER) AS id FROM raw.orders", idIsInteger+"\nnullable = false"),
	}, {
		Code: ProtectedColumnMissing, Title: "A protected column was removed",
		Cause: "The contract lists the column under `protected`, and the model does not return it.",
		Fix:   "restore the column. `rocky lineage-diff` shows what read it.",
		Files: contracted("SELECT 1 AS id", "[rules]\nprotected = [\"amount\"]"),
	}, {
		Code: DuplicateColumn, Title: "Two columns have one name",
		Cause: "A table cannot hold both, so the warehouse renames the second or refuses the model.",
		Fix:   "give one of them another name with `AS`.",
		Files: orders("SELECT 1 AS id, 2 AS id"),
	}, {
		Code: ContractColumnMissing, Title: "The contract describes a column that the model lacks",
		Cause: "The column is under `[[columns]]` but is not required, so the contract holds and that entry checks nothing.",
		Fix:   "correct the name, or remove the entry.",
		Files: contracted("SELECT 1 AS order_id", idIsInteger),
	}, {
		Code: StrayContract, Title: "A contract has no model",
		Cause: "No model has the name that the contract's file starts with, so it checks nothing.",
		Fix:   "rename it or remove it.",
		Files: orders("SELECT 1 AS id", "contracts/order.contract.toml", idIsInteger),
	}, {
		Code: UnknownFunction, Title: "A function that rocky does not know",
		Cause: "It may come from an extension or be defined in the warehouse, so the model still runs. The type of its\nresult is unknown.",
		Fix:   "correct the name if it is misspelled. Otherwise cast the result, to give the column a type.",
		Files: orders("SELECT tidy_name('a') AS name"),
	}, {
		Code: ContractUnverified, Title: "A contract cannot be verified before the run",
		Cause: "A column's type or nullability is not known from the query, so the contract neither holds nor fails.\n`rocky run` checks it on the built rows before it publishes them.",
		Fix:   "make the source's schema known, for example with `--with-seed`, or cast the column.",
		Files: contracted("SELECT id FROM raw.orders", idIsInteger),
	}}
}

func lintManual() []Explanation {
	const window = "\nFROM raw.orders WHERE placed >= @start_date AND placed < @end_date"
	partitioned := func(query, granularity string) []ExampleFile {
		return configured(query, "[strategy]\ntype = \"time_interval\"\ntime_column = \"placed\"\ngranularity = "+granularity)
	}
	return []Explanation{{
		Code: NotPortable, Title: "A construct does not run on the target dialect",
		Cause: "The query uses a function or a keyword that the warehouse of `--target-dialect`, or of `target_dialect`\nunder `[portability]`, does not have.",
		Fix:   "use the replacement in the message, or exempt the construct with `-- rocky-allow: NVL`.",
		Files: orders("SELECT NVL(discount, 0) AS discount FROM raw.orders"), Commands: []string{"rocky compile --target-dialect bq"},
	}, {
		Code: StarConsumed, Title: "SELECT * feeds a model that names its columns",
		Cause: "The model still compiles when its input loses a column, and the consumer that names the column breaks.",
		Fix:   "list the columns, or exempt the model with `-- rocky-allow: P002`.",
		Files: orders("SELECT * FROM raw.orders", "models/revenue.sql", "SELECT amount FROM orders"),
	}, {
		Code: PartialKey, Title: "A join leaves out part of a unique key",
		Cause: "A row on the left is repeated for each value of the key's other columns, so a sum over the result is too large.\nA snapshot's key takes in one of the columns that tell its versions apart.",
		Fix:   "join or filter on the rest of the key, or exempt the model with `-- rocky-allow: P003`.",
		Files: orders("SELECT price FROM raw.orders JOIN prices USING (plan)", "models/prices.sql", "SELECT plan, currency, price FROM raw.prices",
			"models/prices.toml", "strategy = { type = \"merge\", unique_key = [\"plan\", \"currency\"] }"),
	}, {
		Code: TimeColumnMissing, Title: "The time_column is missing",
		Cause: "A `time_interval` model finds a partition's rows by its `time_column`, and the query does not return it.",
		Fix:   "return the column, or correct `time_column`.",
		Files: partitioned("SELECT id"+window, `"day"`),
	}, {
		Code: TimeColumnType, Title: "The time_column holds no times",
		Cause: "A partition is a range of time, so the column must be a date or a timestamp.",
		Fix:   "cast it in the query.",
		Files: partitioned("SELECT CAST(placed AS VARCHAR) AS placed"+window, `"day"`),
	}, {
		Code: WindowIgnored, Title: "A time_interval model ignores its partition",
		Cause: "The query uses neither `@start_date` nor `@end_date`, so it would return every row for each partition.",
		Fix:   "filter the rows with `column >= @start_date AND column < @end_date`.",
		Files: partitioned("SELECT placed FROM raw.orders", `"day"`),
	}, {
		Code: GranularityTooFine, Title: "Hourly partitions on a DATE column",
		Cause: "A date has no hours, so it cannot say which partition a row is in.",
		Fix:   "make the column a timestamp, or set `granularity = \"day\"`.",
		Files: partitioned("SELECT CAST(placed AS DATE) AS placed"+window, `"hour"`),
	}, {
		Code: BadFirstPartition, Title: "first_partition names no partition",
		Cause: "A partition is named by its start, down to its granularity: `2025`, `2025-01`, `2025-01-31` or\n`2025-01-31T09`.",
		Fix:   "write it in the form of the model's granularity.",
		Files: partitioned("SELECT placed"+window, "\"month\"\nfirst_partition = \"2025-01-01\""),
	}, {
		Code: NoWatermark, Title: "An incremental model has no watermark",
		Cause: "New rows are those later than the table's latest `timestamp_column`. The model names none, does not\nreturn it, or uses `@incremental_filter` under another strategy.",
		Fix:   "set `timestamp_column` to a column that the query returns, or use the `append` strategy.",
		Files: configured("SELECT id, placed FROM raw.orders", "[strategy]\ntype = \"incremental\""),
	}, {
		Code: UnsafeFilter, Title: "An incremental model needs @incremental_filter",
		Cause: "Without the placeholder, the query's result is filtered. That is safe only if the `timestamp_column` is\npassed on unchanged from a table that the query reads.",
		Fix:   "put `WHERE @incremental_filter` where the query reads its source.",
		Files: configured("SELECT id, MAX(placed) AS placed FROM raw.orders GROUP BY id", "[strategy]\ntype = \"incremental\"\ntimestamp_column = \"placed\""),
	}, {
		Code: WindowHalfOpen, Title: "A time_interval model bounds its partition on one side",
		Cause: "The query uses only one of `@start_date` and `@end_date`, so it may return rows of other partitions.",
		Fix:   "filter the rows with `column >= @start_date AND column < @end_date`.",
		Files: partitioned("SELECT placed FROM raw.orders WHERE placed >= @start_date", `"day"`),
	}, {
		Code: MergeKeyMissing, Title: "A unique_key column is missing",
		Cause: "A merge matches rows on `unique_key`, and the query does not return one of its columns. The\nother columns that a strategy names are checked too.",
		Fix:   "return the column, or correct `unique_key`.",
		Files: configured("SELECT 1 AS id", "[strategy]\ntype = \"merge\"\nunique_key = [\"order_id\"]"),
	}, {
		Code: NotesColumnMissing, Title: "A description, a classification or a test names no column",
		Cause: "`[columns.NAME]`, `[classification]` or a test names a column that the model does not return. After a\nrename, the column has lost its label, or the test will fail the run.",
		Fix:   "correct the name, or remove the entry.",
		Files: configured("SELECT 'a@example.com' AS contact", "[classification]\nemail = \"pii\""),
	}}
}

func runManual() []Explanation {
	run := []string{"rocky run"}
	const appended = "[strategy]\ntype = \"append\""
	const yearly = "[strategy]\ntype = \"time_interval\"\ntime_column = \"placed\"\ngranularity = \"year\"\nfirst_partition = \"2020\""
	runTwice := []string{"rocky run --var name=id", "rocky run --var name=code"}
	const notNull = "[[tests]]\ntype = \"not_null\"\ncolumn = \"id\""
	return []Explanation{{
		Code: ForeignTarget, Title: "The target holds a table that rocky did not build",
		Cause:    "A run replaces only what an earlier run built, so a table made by other means is safe from a model of\nthe same name.",
		Fix:      "give the model another target, or pass `--adopt` once to replace the table.",
		Files:    stored(orders("SELECT 1 AS id")),
		Commands: []string{"duckdb shop.duckdb 'CREATE TABLE orders (id INTEGER)'", "rocky run"},
	}, {
		Code: UnknownCatalog, Title: "The target's catalog or schema does not exist",
		Cause: "The warehouse has no such catalog, or has no such schema and the pipeline may not create one.",
		Fix:   "create it, or remove `catalog` from `[target]`, so that it follows the database.",
		Files: stored(configured("SELECT 1 AS id", "[target]\ncatalog = \"elsewhere\"")), Commands: run,
	}, {
		Code: BuildFailed, Title: "The warehouse refused a statement",
		Cause: "The model failed as it ran, often on a value that no check of the query can see. Its table keeps its old\nrows, and the models that read it are skipped.",
		Fix:   "correct the query or the data that the warehouse's message names.",
		Files: stored(orders("SELECT CAST(code AS INTEGER) AS id FROM (VALUES ('n/a')) AS t(code)")), Commands: run,
	}, {
		Code: TestFailed, Title: "A test failed",
		Cause: "The model's new rows break one of its `[[tests]]`. They are not published.",
		Fix:   "correct the query or the data, or set `severity = \"warning\"` on the test.",
		Files: stored(configured("SELECT CAST(NULL AS INTEGER) AS id", notNull)), Commands: run,
	}, {
		Code: TestWarned, Title: "A test of severity warning failed",
		Cause: "The model's new rows break one of its `[[tests]]`. They are published all the same.",
		Fix:   "correct the query or the data.",
		Files: stored(configured("SELECT CAST(NULL AS INTEGER) AS id", notNull+"\nseverity = \"warning\"")), Commands: run,
	}, {
		Code: BadBatch, Title: "A model's new rows do not suit its strategy",
		Cause: "Several of them have one `unique_key`, some lie outside the partition being built, or a snapshot has\nchanges later than the run. The table keeps its old rows.",
		Fix:   "correct the query or the data that the message names.",
		Files: stored(configured("SELECT 1 AS id UNION ALL SELECT 1", "[strategy]\ntype = \"merge\"\nunique_key = [\"id\"]")), Commands: run,
	}, {
		Code: WouldLoseRows, Title: "A write needs consent",
		Cause: "An incremental model's columns no longer fit its table, or the run would discard rows that earlier runs\ngathered.",
		Fix:   "set `on_schema_change = \"append_new_columns\"`, or pass `--full-refresh` to build the table again.",
		Files: stored(configured("SELECT 1 AS @var(name)", appended)), Commands: runTwice,
	}, {
		Code: BadPartitions, Title: "The partitions to build cannot be worked out",
		Cause: "A flag names no partition of a selected model, `--missing` has no `first_partition` to start from, or the\nplan was given no time.",
		Fix:   "write keys in the form of the model's granularity, and select only the models that they are for.",
		Files: stored(configured("SELECT @start_date AS placed WHERE placed < @end_date", yearly)), Commands: []string{"rocky run --partition 2021-01-31"},
	}, {
		Code: LogicChanged, Title: "An incremental model's logic changed since its rows were built",
		Cause: "Its query, a variable in it or a key of its strategy is not what built the stored rows. New rows follow\nthe new logic, and the old rows stay as they are.",
		Fix:   "pass `--full-refresh` to build every row again.",
		Files: stored(configured("SELECT '@var(name)' AS kind", appended)), Commands: runTwice,
	}, {
		Code: PartitionsLeft, Title: "A run leaves partitions missing",
		Cause: "The flags chose some partitions, and others that have ended are not built whole.",
		Fix:   "run the model with no partition flag.",
		Files: stored(configured("SELECT @start_date AS placed WHERE placed < @end_date", yearly)), Commands: []string{"rocky run --partition 2021"},
	}, {
		Code: ColumnKept, Title: "A table keeps a column that its query has lost",
		Cause: "Dropping the column would lose its values, so it stays, and new rows have NULL in it.",
		Fix:   "pass `--full-refresh` to build the table without it.",
		Files: stored(configured("SELECT 1 AS @var(name)", appended+"\non_schema_change = \"append_new_columns\"")), Commands: runTwice,
	}, {
		Code: AttachmentLost, Title: "An index or a comment does not survive a rebuild",
		Cause:    "A rebuild puts back the indexes and comments of the table that it replaces. This one has no place:\nits column is gone, or the table becomes a view.",
		Fix:      "none is needed, if that was meant.",
		Files:    stored(orders("SELECT 1 AS id", "data/seed.sql", "CREATE TABLE orders (note TEXT);\nCOMMENT ON COLUMN orders.note IS 'free text';")),
		Commands: []string{"rocky run --with-seed --adopt"},
	}, {
		Code: StartedEmpty, Title: "A model that reads its own table stored no row",
		Cause: "Its own table is empty in its first build, and a comparison with the `MAX` of no rows is never true.\nSuch a model would stay empty on every run.",
		Fix:   "write the query of the first build, then a line of `@later_runs`, then the query of later runs.",
		Files: stored(configured("SELECT 1 AS id WHERE id > (SELECT MAX(id) FROM orders)", appended)), Commands: run,
	}, {
		Code: IdleSetting, Title: "A pipeline's setting applies to nothing",
		Cause: "A table override or a check matches no table, or a source schema does not fit the `schema_pattern`.",
		Fix:   "correct the name, or remove the setting.",
		Files: orders("SELECT 1 AS id", "rocky.toml", "[pipeline.main.checks]\nfreshness = { threshold_seconds = 60 }"), Commands: run,
	}, {
		Code: Stale, Title: "A table is older than its error_after",
		Cause: "Its latest row, build or file is too old, or its age cannot be known. The run's models are published all the same.",
		Fix:   "see why its rows have stopped arriving, or raise the limit.",
		Files: stored(configured("SELECT DATE '2020-01-01' AS placed", "freshness = { time_column = \"placed\", error_after = \"1 day\" }")), Commands: run,
	}, {
		Code: Ageing, Title: "A table is older than its warn_after",
		Cause: "Its latest row, build or file is too old, or its age cannot be known.",
		Fix:   "see why its rows have stopped arriving, or raise the limit.",
		Files: stored(configured("SELECT DATE '2020-01-01' AS placed", "freshness = { time_column = \"placed\", warn_after = \"1 day\" }")), Commands: run,
	}, {
		Code: HookAborted, Title: "A hook stopped the run",
		Cause: "A hook with `on_failure = \"abort\"` failed. No model was started after that.",
		Fix:   "see what the hook printed. `rocky hooks test EVENT` runs it alone.",
		Files: orders("SELECT 1 AS id", "rocky.toml", "[[hook.on_pipeline_start]]\ncommand = \"exit 1\"\non_failure = \"abort\""), Commands: run,
	}, {
		Code: HookFailed, Title: "A hook failed",
		Cause: "A command ended with an error or took too long, or a webhook was not accepted. The run went on.",
		Fix:   "see what the hook printed. `on_failure = \"ignore\"` silences this.",
		Files: orders("SELECT 1 AS id", "rocky.toml", "[[hook.on_pipeline_start]]\ncommand = \"exit 1\""), Commands: run,
	}, {
		Code: NotRecorded, Title: "The run is not in the history",
		Cause: "The run's record could not be written to `.rocky/state`. The tables are not affected.",
		Fix:   "make that folder writable.",
		Files: stored(orders("SELECT 1 AS id", ".rocky/state", "a file where the folder should be")), Commands: run,
	}}
}
