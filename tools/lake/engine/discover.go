package engine

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"rocky/tools/lake/cell"
	"rocky/tools/lake/pgerr"
	"rocky/tools/lake/syntax"
	"rocky/tools/lake/table"
)

const version = "PostgreSQL 15.0 (rocklake)"

// A discovery is a query by which a client learns of the tables. Clients read its columns by position, as text.
type discovery struct {
	opening string // with one space for any blanks
	columns string
	answer  func(s *Session, text string, add func(values ...string))
}

// null stands for NULL in a discovery's answer.
const null = "\x00"

var discoveries = append([]discovery{
	{"SELECT pg_namespace.oid AS namespace_id, relname, relpages, attname,",
		"namespace_id relname relpages attname type_name type_modifier ndim attnum notnull constraint_id constraint_type constraint_key type_schema column_comment table_comment",
		discoverColumns},
	{"SELECT version(), (SELECT COUNT(*) FROM pg_settings WHERE name LIKE 'rds%')", "version count",
		func(_ *Session, _ string, add func(...string)) { add(version, "0") }},
	{"SELECT oid, nspname FROM pg_namespace", "oid nspname", func(s *Session, text string, add func(...string)) {
		s.eachSchema(text, func(oid, name string) { add(oid, name) })
	}},
	{"SELECT pg_class.oid, relname, pg_class.xmin FROM pg_class", "oid relname xmin", discoverVersions},
	{"SELECT pg_database_size(current_database())", "pg_database_size",
		func(s *Session, _ string, add func(...string)) { add(strconv.Itoa(s.Journal.Size())) }},
	// There are no enums, composite types or indexes to tell of.
	{"SELECT n.oid, enumtypid, typname, enumlabel FROM pg_enum", "oid enumtypid typname enumlabel", nil},
	{"SELECT n.oid, t.typrelid AS id, t.typname as type,", "oid id type attname typname sub_type_schema", nil},
	{"SELECT pg_namespace.oid, tablename, indexname FROM pg_indexes", "oid tablename indexname", nil},
}, describes...)

// discover returns nil for a query that it does not recognise.
func (s *Session) discover(text string) *Rows {
	opening := strings.Join(strings.Fields(text[:min(len(text), 120)]), " ")
	for _, d := range discoveries {
		if !strings.HasPrefix(opening, d.opening) {
			continue
		}
		columns := textColumns(strings.Fields(d.columns)...)
		return &Rows{columns, func(emit func([]cell.Value) error) (err error) {
			if d.answer == nil {
				return nil
			}
			row := make([]cell.Value, len(columns))
			d.answer(s, text, func(values ...string) {
				for i := range row {
					if row[i] = (cell.Value{}); i < len(values) && values[i] != null {
						row[i] = cell.String(values[i])
					}
				}
				if err == nil {
					err = emit(row)
				}
			})
			return err
		}}
	}
	return nil
}

func textColumns(names ...string) []table.Column {
	columns := make([]table.Column, len(names))
	for i, name := range names {
		columns[i] = table.Column{Name: name, Type: cell.Text}
	}
	return columns
}

// wanted returns the strings in a query's first "column = '...'" or "column IN (...)", given its opening.
func wanted(text string, openings ...string) (values []string) {
	for _, opening := range openings {
		if _, rest, found := strings.Cut(text, opening); found {
			for token := range syntax.Tokens(rest) {
				if token.Kind == syntax.String {
					values = append(values, token.Text)
				} else if token.Text != "," {
					break
				}
			}
			break
		}
	}
	return values
}

// eachSchema visits the schemas that a query asks for, by rising OID.
func (s *Session) eachSchema(text string, visit func(oid, name string)) {
	names := wanted(text, "nspname IN (", "nspname=", "nspname = ")
	for i, name := range s.tx.Schemas() {
		if names == nil || slices.Contains(names, name) {
			visit(strconv.Itoa(2200+i), name)
		}
	}
}

// discoverColumns reports no pages, so that DuckDB neither scans by ranges of ctid nor in parallel.
func discoverColumns(s *Session, text string, add func(...string)) {
	only := wanted(text, "AND relname=")
	s.eachSchema(text, func(oid, schema string) {
		tables := s.tx.Tables(schema)
		if only != nil {
			tables = slices.Values([]*table.Table{s.tx.Table(table.Name{Schema: schema, Table: only[0]})})
		}
		for t := range tables {
			if t == nil {
				return
			}
			for i, c := range t.Columns {
				add(oid, t.Table, "0", c.Name, c.Type.Name(), strconv.Itoa(c.Type.Modifier()), "0", strconv.Itoa(i+1), flag(c.NotNull), null, null, null, "pg_catalog")
			}
			if t.Key != nil {
				key := make([]string, len(t.Key))
				for i, column := range t.Key {
					key[i] = strconv.Itoa(column + 1)
				}
				add(oid, t.Table, null, null, null, null, null, null, null, oidOf(t.Name), "p", "{"+strings.Join(key, ",")+"}")
			}
		}
	})
}

func flag(b bool) string { return cell.Bool.Format(cell.Flag(b)) }

// oidOf makes up a number that stays the same while its subject does.
func oidOf(subject any) string {
	return strconv.Itoa(int(crc32.ChecksumIEEE(fmt.Append(nil, subject)) >> 1))
}

// discoverVersions serves the check of whether a client's picture of the tables is stale.
func discoverVersions(s *Session, text string, add func(...string)) {
	s.eachSchema(text, func(_, schema string) {
		for t := range s.tx.Tables(schema) {
			add(oidOf(t.Name), t.Table, oidOf(t.Columns))
		}
	})
}

func show(name string) (*Rows, error) {
	value := map[string]string{"search_path": "public", "transaction_isolation": "repeatable read", "transaction isolation level": "repeatable read"}[name]
	for setting, v := range Settings {
		if strings.EqualFold(setting, name) {
			value = v
		}
	}
	if value == "" {
		return nil, pgerr.New(pgerr.UndefinedObject, "unrecognized configuration parameter %q", name)
	}
	return Fixed(textColumns(name), [][]cell.Value{{cell.String(value)}}), nil
}
