package typecheck

import (
	"slices"
	"strconv"

	"rocky/artifacts/diag"
	"rocky/parse/ast"
	"rocky/typecheck/functions"
)

// column is a named value.
type column struct {
	name string
	value
	at diag.Span // what gave it its name
	// aggregated is set for an item of a select list that holds an aggregate or a window function.
	aggregated bool
	symbol     SymbolID // only with an [Info]
}

// relation is the columns of a table or a query.
type relation struct {
	columns []column
	// open is set if there may be other columns. They come from the reads in openReads, if from any.
	open      bool
	openReads []int32
	openFrom  origin
	// unnamed is set if the name of a column is not known, though its position is.
	unnamed bool
	// joins is set if the columns are those of several tables.
	joins bool
	// value is what a row is as one value, where that is not the struct of its columns.
	value *value
	// star is the * through which the columns follow those of a read. followsRead is also set for a read itself.
	star        diag.Span
	followsRead bool

	index map[string]int // by key; built for wide relations on first use
	last  int            // where the last search ended
}

// wide is the number of columns from which a map beats a scan.
const wide = 96

// find returns the index of a column, or -1.
func (c *checker) find(r *relation, name string) int {
	if len(r.columns) >= wide {
		if r.index == nil {
			r.index = make(map[string]int, len(r.columns))
			for i := range slices.Backward(r.columns) {
				r.index[c.fold.Key(r.columns[i].name)] = i
			}
		}
		if i, found := r.index[c.fold.Key(name)]; found {
			return i
		}
		return -1
	}
	// Queries tend to list columns in their table's order, so start where the last search ended.
	for n, i := 0, r.last; n < len(r.columns); n, i = n+1, i+1 {
		if i >= len(r.columns) {
			i = 0
		}
		if other := r.columns[i].name; len(other) == len(name) && c.fold.Equal(other, name) {
			r.last = i
			return i
		}
	}
	return -1
}

// copyOf returns a relation whose columns can be changed.
func (c *checker) copyOf(r *relation) *relation {
	copied := *r
	copied.columns, copied.index = append(c.newColumns(len(r.columns)), r.columns...), nil
	return &copied
}

// include makes r open if the relation that it takes all columns from is.
func (r *relation) include(other *relation) {
	r.open, r.unnamed = r.open || other.open, r.unnamed || other.unnamed
	r.joins = r.joins || other.joins
	r.openFrom = max(r.openFrom, other.openFrom)
	for _, read := range other.openReads {
		if !slices.Contains(r.openReads, read) {
			r.openReads = append(slices.Clip(r.openReads), read)
		}
	}
}

// originOfAll returns that of a value made from every column of a relation.
func (c *checker) originOfAll(r *relation) origin {
	from := r.openFrom
	for i := range r.columns {
		from = c.flow.join(Direct, from, r.columns[i].from)
	}
	return from
}

// input returns the relation of one of the model's reads.
func (c *checker) input(read int32) *relation {
	if c.inputs[read] == nil {
		schema := c.Reads[read].Schema
		r := &relation{columns: c.newColumns(len(schema.Columns)), open: schema.Open, followsRead: true}
		for i := range schema.Columns {
			stored := &schema.Columns[i]
			r.columns = append(r.columns, column{name: stored.Name, value: value{Value: functions.Value{Type: stored.Type, NotNull: stored.NotNull}, from: c.flow.leaf(read, int32(i))}})
		}
		if schema.Open {
			r.openReads = []int32{read}
		}
		c.inputs[read] = r
		c.noteInput(read, r)
	}
	return c.inputs[read]
}

// assume returns the origin of a column that an open relation is taken to have.
func (c *checker) assume(r *relation, name string) origin {
	from := r.openFrom
	for _, read := range r.openReads {
		if c.assumed == nil {
			c.assumed = map[assumption]origin{}
		}
		key := assumption{read, c.fold.Key(name)}
		if c.assumed[key] == 0 {
			use := &c.uses[read]
			c.assumed[key] = c.flow.leaf(read, int32(len(c.Reads[read].Schema.Columns)+len(use.Assumed)))
			use.Assumed = append(use.Assumed, name)
		}
		from = c.flow.join(Direct, from, c.assumed[key])
	}
	return from
}

type assumption struct {
	read int32
	name string
}

// rename makes the names unique, as DuckDB does when a query becomes a table: a, a_1, a_2.
// Other warehouses keep a repeated name, and renamed only learns of it.
func (c *checker) rename(r *relation, renamed func(i int, taken string)) {
	if !c.mayRepeat(r.columns) {
		return
	}
	repeats := make(map[string]int, len(r.columns))
	for i := range r.columns {
		taken := r.columns[i].name
		if taken == "" {
			continue
		}
		key := c.fold.Key(taken)
		if !c.exact {
			if repeats[key]++; repeats[key] > 1 && renamed != nil {
				renamed(i, taken)
			}
			continue
		}
		for name := taken; repeats[c.fold.Key(name)] > 0; repeats[key]++ {
			name = taken + "_" + strconv.Itoa(repeats[key])
			r.columns[i].name = name
		}
		if repeats[c.fold.Key(r.columns[i].name)]++; r.columns[i].name != taken && renamed != nil {
			renamed(i, taken)
		}
	}
	r.index = nil
}

// mayRepeat proves most lists free of repeats without allocating, with a small table of hashes.
func (c *checker) mayRepeat(columns []column) bool {
	var slots [512]uint8 // the index of a column, plus 1
	if len(columns) >= len(slots)/2 {
		return true
	}
	for i := range columns {
		name, hash := columns[i].name, uint(0)
		for j := max(0, len(name)-8); j < len(name); j++ {
			hash = hash*31 + uint(name[j]|0x20)
		}
		for hash %= uint(len(slots)); slots[hash] != 0; hash = (hash + 1) % uint(len(slots)) {
			if c.fold.Equal(columns[slots[hash]-1].name, name) {
				return true
			}
		}
		slots[hash] = uint8(i + 1)
	}
	return false
}

// relabel gives the first columns the names of an [ast.Names].
func (c *checker) relabel(r *relation, names ast.Node) *relation {
	if !names.Exists() {
		return r
	}
	r = c.copyOf(r)
	if r.open { // positions are unknown, and with them which of the old names are gone
		r.columns = nil
	}
	i := 0
	for name := range names.Children() {
		if i == len(r.columns) && r.open {
			r.columns = append(r.columns, column{value: value{from: r.openFrom}})
		}
		if i < len(r.columns) {
			r.columns[i].name, r.columns[i].at = c.name(name), name.Span()
			c.noteAlias(&r.columns[i], name, name)
		}
		i++
	}
	r.unnamed = r.unnamed && i < len(r.columns)
	return r
}
