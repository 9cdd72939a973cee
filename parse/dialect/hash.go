package dialect

import (
	"fmt"
	"strings"
)

// Text returns the expression for a value as text.
func (d *Dialect) Text(value string) string {
	name := "VARCHAR"
	switch d {
	case Spark, Databricks, BigQuery:
		name = "STRING"
	case ClickHouse:
		name = "Nullable(String)"
	case SQLServer:
		name = "VARCHAR(MAX)"
	}
	return "CAST(" + value + " AS " + name + ")"
}

// Timestamp returns the literal of a time, which a session in UTC reads exactly.
func (d *Dialect) Timestamp(text string) string {
	switch d {
	case ClickHouse:
		return "toDateTime64(" + d.String(text) + ", 6, 'UTC')"
	case SQLServer:
		return "CAST(" + d.String(text) + " AS DATETIME2)"
	}
	return "TIMESTAMP " + d.String(text)
}

// Hash returns the expression for the MD5, in lower-case hex, of some values joined as text.
func (d *Dialect) Hash(values []string, separator, ifNull string) string {
	digest, join := "MD5(%s)", " || "
	switch d {
	case BigQuery:
		digest = "TO_HEX(MD5(%s))"
	case Trino:
		digest = "LOWER(TO_HEX(MD5(TO_UTF8(%s))))"
	case ClickHouse:
		digest = "lower(hex(MD5(%s)))"
	case SQLServer:
		digest, join = "LOWER(CONVERT(VARCHAR(32), HASHBYTES('MD5', %s), 2))", " + "
	}
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = "COALESCE(" + d.Text(value) + ", " + d.String(ifNull) + ")"
	}
	return fmt.Sprintf(digest, strings.Join(texts, join+d.String(separator)+join))
}

// QuoteAllWritten applies [Dialect.QuoteWritten] to each name.
func (d *Dialect) QuoteAllWritten(names []string) []string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = d.QuoteWritten(name)
	}
	return quoted
}
