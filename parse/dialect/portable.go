package dialect

import (
	"regexp"
	"slices"
	"strings"
)

// clickHouseTypes pairs ClickHouse's types, of which the checker knows none, with DuckDB's that hold the same values.
var clickHouseTypes = [][2]string{
	{"Bool", "BOOLEAN"}, {"String", "VARCHAR"}, {"UUID", "UUID"}, {"Float32", "FLOAT"}, {"Float64", "DOUBLE"},
	{"Int8", "TINYINT"}, {"Int16", "SMALLINT"}, {"Int32", "INTEGER"}, {"Int64", "BIGINT"}, {"Int128", "HUGEINT"},
	{"UInt8", "UTINYINT"}, {"UInt16", "USMALLINT"}, {"UInt32", "UINTEGER"}, {"UInt64", "UBIGINT"},
	{"Date32", "DATE"}, {"DateTime64(6)", "TIMESTAMP"}, {"DateTime64(6)", "TIMESTAMP WITH TIME ZONE"},
}

// FromClickHouse gives one of ClickHouse's types in DuckDB's name for it, or "", and says whether it holds NULL.
func FromClickHouse(name string) (portable string, nullable bool) {
	if inner, wrapped := strings.CutPrefix(name, "Nullable("); wrapped {
		name, nullable = strings.TrimSuffix(inner, ")"), true
	}
	if i := slices.IndexFunc(clickHouseTypes, func(pair [2]string) bool { return pair[0] == name }); i >= 0 {
		return clickHouseTypes[i][1], nullable
	}
	if regexp.MustCompile(`^Decimal\(\d+, ?\d+\)$`).MatchString(name) {
		return strings.ToUpper(name), nullable
	}
	return "", nullable
}

// ToClickHouse gives the type that holds the values of one of DuckDB's, and NULL. Text holds any that has no such type.
func ToClickHouse(portable string) string {
	name := "String"
	if i := slices.IndexFunc(clickHouseTypes, func(pair [2]string) bool { return pair[1] == portable }); i >= 0 {
		name = clickHouseTypes[i][0]
	} else if digits, isDecimal := strings.CutPrefix(portable, "DECIMAL("); isDecimal && strings.HasSuffix(digits, ")") {
		name = "Decimal(" + strings.Replace(digits, ",", ", ", 1)
	}
	return "Nullable(" + name + ")"
}
