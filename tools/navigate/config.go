package navigate

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"rocky/artifacts/diag"
	"rocky/parse/config"
	"rocky/parse/dialect"
	"rocky/parse/sql"
)

// Entry is one part of a key, or one string, in a TOML document.
type Entry struct {
	// Path is the whole key: up to this part, or that of the value.
	Path  []string
	IsKey bool
	// InHeader is set for a key between brackets.
	InHeader bool
	Text     string
	Span     diag.Span // in the file, with any quotes
	// item tells apart the tables of tests, and those of test.given.
	item int
}

// Is reports whether the entry's path is a dotted key, in which * stands for any part.
func (e *Entry) Is(key string) bool {
	i := 0
	for part := range strings.SplitSeq(key, ".") {
		if i == len(e.Path) || part != "*" && part != e.Path[i] {
			return false
		}
		i++
	}
	return i == len(e.Path)
}

type walker struct {
	base    uint32
	entries []Entry
	item    int
}

// Entries lists a document in order, as far as it parses.
func Entries(document config.Document) []Entry {
	w := &walker{base: document.Span.Start}
	var table []string
	var parser unstable.Parser
	for parser.Reset([]byte(document.Text())); parser.NextExpression(); {
		if expression := parser.Expression(); expression.Kind == unstable.KeyValue {
			w.value(w.key(table, expression), expression.Value())
		} else if table = w.key(nil, expression); expression.Kind == unstable.ArrayTable {
			w.open(table)
		}
	}
	return w.entries
}

func (w *walker) add(path []string, n *unstable.Node, isKey, inHeader bool) {
	start := w.base + n.Raw.Offset
	w.entries = append(w.entries, Entry{path, isKey, inHeader, string(n.Data), diag.Span{Start: start, End: start + n.Raw.Length}, w.item})
}

func (w *walker) key(path []string, holder *unstable.Node) []string {
	for part := holder.Key(); part.Next(); {
		path = append(slices.Clip(path), string(part.Node().Data))
		w.add(path, part.Node(), true, holder.Kind != unstable.KeyValue)
	}
	return path
}

func (w *walker) open(table []string) {
	if key := strings.Join(table, "."); key == "tests" || key == "test.given" {
		w.item++
	}
}

func (w *walker) value(path []string, n *unstable.Node) {
	switch n.Kind {
	case unstable.String:
		w.add(path, n, false, false)
	case unstable.Array:
		for item := n.Children(); item.Next(); {
			w.value(path, item.Node())
		}
	case unstable.InlineTable:
		w.open(path)
		for pair := n.Children(); pair.Next(); {
			w.value(w.key(path, pair.Node()), pair.Node().Value())
		}
	}
}

// Role is what a key or a value of a model's config names.
type Role uint8

// The roles.
const (
	NoRole      Role = iota
	OwnName          // the model itself
	OtherName        // another model, or a source
	OwnColumn        // one of the model's columns
	OtherColumn      // a column of the relation that its table names
	OwnSQL           // an expression over the model's columns
	InputSQL         // an expression over what the model reads
)

// A key that ends in * has the name as its last part. The others have it as their value.
var sidecarRoles, contractRoles = [...]string{
	OwnName:   "name",
	OtherName: "depends_on tests.to_table test.given.ref",
	OwnColumn: `columns.* classification.* test.expect.rows.* tests.column tests.columns use_test.column freshness.time_column
		surrogate_key.name surrogate_key.columns strategy.timestamp_column strategy.time_column strategy.unique_key strategy.update_columns
		strategy.partition_by strategy.partition_columns strategy.updated_at strategy.check_columns`,
	OtherColumn: "tests.to_column test.given.rows.*",
	OwnSQL:      "tests.filter tests.expression tests.key_expr use_test.filter freshness.filter",
	InputSQL:    "strategy.filter_column",
}, [...]string{OwnColumn: "columns.name rules.required rules.protected"}

// Role returns what the entry names in a sidecar, or in a contract.
func (e *Entry) Role(inContract bool) Role {
	roles := sidecarRoles[:]
	if inContract {
		roles = contractRoles[:]
	} else if !e.IsKey && e.Is("freshness.time_column") && config.IsTimeExpression(e.Text) {
		return OwnSQL
	}
	for role, keys := range roles {
		for key := range strings.FieldsSeq(keys) {
			if e.IsKey == strings.HasSuffix(key, "*") && e.Is(key) {
				return Role(role)
			}
		}
	}
	return NoRole
}

// Owner returns the relation that the table of an [OtherColumn] entry names, as it is written.
func (e *Entry) Owner(all []Entry) string {
	for i := range all {
		if other := &all[i]; other.item == e.item && !other.IsKey && (other.Is("tests.to_table") || other.Is("test.given.ref")) {
			return other.Text
		}
	}
	return ""
}

// ConfigRef is one name of a model or a column in a config.
type ConfigRef struct {
	Entry
	File diag.File
	Role Role
	// Name is without quotes or qualifiers. At is the entry's span, or in SQL the part of that which has the name.
	Name string
	At   diag.Span
	// Of is the relation of an [OtherColumn].
	Of string
}

// ConfigRefs lists the names in a sidecar, in front matter or in a contract.
func ConfigRefs(document config.Document, inContract bool, d *dialect.Dialect) (refs []ConfigRef) {
	entries := Entries(document)
	for _, e := range entries {
		ref := ConfigRef{Entry: e, File: document.File, Role: e.Role(inContract), Name: e.Text, At: e.Span}
		switch ref.Role {
		case NoRole:
		case OwnSQL, InputSQL:
			refs = appendSQLRefs(refs, ref, d)
		case OtherColumn:
			ref.Of = e.Owner(entries)
			fallthrough
		default:
			refs = append(refs, ref)
		}
	}
	return refs
}

// appendSQLRefs reads the string as the file has it, so that offsets hold.
func appendSQLRefs(refs []ConfigRef, whole ConfigRef, d *dialect.Dialect) []ConfigRef {
	raw := whole.Span.In(whole.File.Text)
	quote := 1
	if len(raw) >= 6 && raw[0] == raw[1] {
		quote = 3
	}
	text := raw[quote : len(raw)-quote]
	if raw[0] == '"' {
		text = strings.NewReplacer(`\"`, `""`, `\n`, "  ", `\t`, "  ", `\\`, "  ").Replace(text)
	}
	tokens, start := Tokens(text, diag.SpanOf(0, len(text)), d), whole.Span.Start+uint32(quote)
	for i := 0; i < len(tokens); i++ {
		ref, token := whole, tokens[i]
		ref.Name = token.Ident(text).Text
		// \"name\" has become ""name"", which is a word between two empty names.
		if token.Span.In(text) == `""` && i+2 < len(tokens) && tokens[i+2].Span.In(text) == `""` {
			ref.Name, token.Span.End, i = tokens[i+1].Span.In(text), tokens[i+2].Span.End, i+2
		}
		leads := i+1 < len(tokens) && (tokens[i+1].Word == "(" || tokens[i+1].Word == "." && whole.Role == InputSQL)
		isField := i > 0 && tokens[i-1].Word == "." && whole.Role == OwnSQL
		if (token.Kind == sql.Word || token.Kind == sql.QuotedName) && !leads && !isField {
			ref.At = diag.Span{Start: start + token.Span.Start, End: start + token.Span.End}
			refs = append(refs, ref)
		}
	}
	return refs
}
