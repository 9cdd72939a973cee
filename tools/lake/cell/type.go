package cell

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rocky/tools/lake/pgerr"
)

// A Type is one of PostgreSQL's. Only a numeric has a precision and a scale; a precision of 0 allows any number.
type Type struct {
	OID              uint32
	Precision, Scale int
}

// A kind is how the values of a type behave.
type kind struct {
	names   []string // in pg_type, in SQL, then any others
	size    int      // or 0 if it varies
	parse   func(text string, t Type) (data string, ok bool)
	format  func(data string) string
	compare func(a, b string) int
}

var kinds = map[uint32]*kind{}

func define(oid uint32, names string, k kind) Type {
	k.names = strings.Split(names, ",")
	kinds[oid] = &k
	return Type{OID: oid}
}

// The types. Unknown is that of a literal, whose text is read once its use is known. TID is that of a row's id.
var (
	Bool        = define(16, "bool,boolean", kind{size: 1, parse: parseBool, format: formatBool, compare: strings.Compare})
	Bytea       = define(17, "bytea,bytea", kind{parse: parseBytea, format: formatBytea, compare: strings.Compare})
	Int8        = define(20, "int8,bigint", integer(8))
	Int2        = define(21, "int2,smallint", integer(2))
	Int4        = define(23, "int4,integer,int", integer(4))
	Text        = define(25, "text,text", text)
	TID         = define(27, "tid,tid", kind{size: 6, parse: parseTID, format: formatTID, compare: strings.Compare})
	Float4      = define(700, "float4,real", float(4))
	Float8      = define(701, "float8,double precision,float", float(8))
	Unknown     = define(705, "unknown,unknown", text)
	Varchar     = define(1043, "varchar,varchar,character varying", text)
	Date        = define(1082, "date,date", kind{size: 4, parse: parseDate, format: formatDate, compare: compareSigned})
	Time        = define(1083, "time,time,time without time zone", kind{size: 8, parse: parseTime, format: formatTime, compare: compareSigned})
	Timestamp   = define(1114, "timestamp,timestamp,timestamp without time zone", timestamp(""))
	Timestamptz = define(1184, "timestamptz,timestamp with time zone", timestamp("+00"))
	Interval    = define(1186, "interval,interval", kind{size: 16, parse: parseInterval, format: formatInterval, compare: compareIntervals})
	Timetz      = define(1266, "timetz,time with time zone", kind{size: 12, parse: parseTimetz, format: formatTimetz, compare: compareTimetz})
	Numeric     = define(1700, "numeric,numeric,decimal", kind{parse: parseNumeric, format: formatNumeric, compare: compareNumerics})
	UUID        = define(2950, "uuid,uuid", kind{size: 16, parse: parseUUID, format: formatUUID, compare: strings.Compare})
)

// Named finds a type by any of its names, in lower case, and the numbers that follow it in brackets.
func Named(name string, modifiers ...int) (Type, error) {
	for oid, k := range kinds {
		if t := (Type{OID: oid}); slices.Contains(k.names, name) && t != Unknown {
			if len(modifiers) == 0 {
				return t, nil
			}
			t.Precision, t.Scale = modifiers[0], append(modifiers, 0)[1]
			if oid != Numeric.OID || len(modifiers) > 2 || t.Precision < 1 || t.Precision > maxDigits || t.Scale < 0 || t.Scale > t.Precision {
				return t, pgerr.New(pgerr.FeatureNotSupported, "type %s cannot take the modifiers %v", name, modifiers)
			}
			return t, nil
		}
	}
	return Type{}, pgerr.New(pgerr.UndefinedObject, "type %q does not exist", name)
}

// Known reports whether the type is one of this package's.
func (t Type) Known() bool { return kinds[t.OID] != nil }

// Name is the type's name in pg_type.
func (t Type) Name() string { return kinds[t.OID].names[0] }

// String spells the type in SQL.
func (t Type) String() string {
	if t.Precision > 0 {
		return fmt.Sprintf("numeric(%d,%d)", t.Precision, t.Scale)
	}
	return kinds[t.OID].names[1]
}

// Size is pg_type's typlen.
func (t Type) Size() int { return cmp.Or(kinds[t.OID].size, -1) }

// Modifier is pg_attribute's atttypmod.
func (t Type) Modifier() int {
	if t.Precision == 0 {
		return -1
	}
	return t.Precision<<16 + t.Scale + 4
}

// IsInteger reports whether [Value.Int] reads the type.
func (t Type) IsInteger() bool { return t == Int8 || t == Int4 || t == Int2 }

// IsText reports whether the type's binary form is its text.
func (t Type) IsText() bool { return t == Varchar || t == Text || t == Unknown }

// Parse reads the text form.
func (t Type) Parse(text string) (Value, error) {
	data, ok := kinds[t.OID].parse(text, t)
	if !ok {
		return Value{}, pgerr.New(pgerr.InvalidText, "invalid input for type %s: %.80q", t, text)
	}
	return String(data), nil
}

// Receive checks a binary form that a client sent.
func (t Type) Receive(data string) (Value, error) {
	switch size := kinds[t.OID].size; {
	case size > 0 && len(data) != size, t.OID == Numeric.OID && !wellFormedNumeric(data):
		return Value{}, pgerr.New(pgerr.BadCopyFormat, "incorrect binary data for type %s", t)
	case t.IsText() || t.OID == Numeric.OID || t == Bool || t == Time || t == Timetz:
		return t.Parse(t.Format(String(data)))
	}
	return String(data), nil
}

// Format writes the text form of a value that is not NULL.
func (t Type) Format(v Value) string { return kinds[t.OID].format(v.Data) }

// Order returns the function that compares two binary forms. Integers of any width compare with each other.
func (t Type) Order() func(a, b string) int { return kinds[t.OID].compare }

// Cast converts a value to another type, by way of its text.
func (t Type) Cast(v Value, to Type) (Value, error) {
	switch {
	case !v.Valid || t == to:
		return v, nil
	case t == Bool && to.IsText():
		return String(fmt.Sprint(v.True())), nil
	}
	return to.Parse(t.Format(v))
}
