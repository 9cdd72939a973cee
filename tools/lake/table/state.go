package table

import (
	"iter"
	"slices"

	"github.com/tidwall/btree"

	"rocky/artifacts"
	"rocky/tools/lake/cell"
	"rocky/tools/parallel"
)

// A State is every schema and table at one moment.
type State struct {
	schemas []string // oldest first; replaced, never written to
	tables  *btree.Map[string, *Table]
}

// Empty returns a state without even a schema.
func Empty() *State { return &State{tables: btree.NewMap[string, *Table](degree)} }

func (n Name) key() string { return n.Schema + "\x00" + n.Table }

func (s *State) clone() *State { return &State{s.schemas, new(*s.tables).Copy()} }

// Schemas lists the schemas, oldest first.
func (s *State) Schemas() []string { return s.schemas }

// Table returns a table, or nil.
func (s *State) Table(name Name) *Table {
	t, _ := s.tables.Get(name.key())
	return t
}

// Tables yields a schema's tables by name.
func (s *State) Tables(schema string) iter.Seq[*Table] {
	return func(yield func(*Table) bool) {
		s.tables.Ascend(Name{Schema: schema}.key(), func(_ string, t *Table) bool { return t.Schema == schema && yield(t) })
	}
}

// Changes is what a transaction did, as rows and not as statements, so that it replays exactly.
type Changes struct {
	Schemas *[]string // all of them, if they changed
	Tables  []Change
}

// Change is what a transaction did to one table.
type Change struct {
	Name
	Drop   bool
	Create *Def  // replaces any table of the name
	Puts   []Put // in the order of their ids
	NextID int64
}

// Put is a row's new contents. An empty row deletes.
type Put struct {
	ID  int64
	Row cell.Row
}

// Apply returns the state after the changes, which must have been made for this one.
func (s *State) Apply(all ...*Changes) *State {
	next, owned := s.clone(), map[*Table]bool{}
	for _, changes := range all {
		if changes.Schemas != nil {
			next.schemas = *changes.Schemas
		}
		var fills []func()
		for _, change := range changes.Tables {
			switch t := next.Table(change.Name); {
			case change.Drop:
				next.tables.Delete(change.key())
			case change.Create != nil:
				t = newTable(change.Create)
				t.nextID, owned[t], fills = change.NextID, true, append(fills, t.fill(change.Puts)...)
				next.tables.Set(change.key(), t)
			default:
				if !owned[t] {
					t = t.clone()
					owned[t] = true
					next.tables.Set(change.key(), t)
				}
				for _, p := range change.Puts {
					t.put(p.ID, p.Row)
				}
			}
		}
		if fills != nil {
			parallel.For(len(fills), func(i int) { fills[i]() })
		}
	}
	return next
}

// Image returns the changes that make this state from an empty one.
func (s *State) Image() *Changes {
	image := &Changes{Schemas: &s.schemas}
	for _, t := range s.tables.Scan {
		image.Tables = append(image.Tables, t.creation())
	}
	return image
}

func (t *Table) creation() Change {
	change := Change{Name: t.Name, Create: t.Def, NextID: t.nextID, Puts: slices.Grow([]Put(nil), t.Len())}
	for id, row := range t.All() {
		change.Puts = append(change.Puts, Put{id, row})
	}
	return change
}

// Code is part of the stored format.
func (cs *Changes) Code(c *artifacts.Codec) {
	artifacts.Optional(c, &cs.Schemas, func(list *[]string, c *artifacts.Codec) { c.Strings(list) })
	artifacts.Slice(c, &cs.Tables, func(change *Change, c *artifacts.Codec) {
		change.code(c)
		c.Bool(&change.Drop)
		artifacts.Optional(c, &change.Create, (*Def).code)
		artifacts.Int(c, &change.NextID)
		artifacts.Slice(c, &change.Puts, func(p *Put, c *artifacts.Codec) {
			artifacts.Int(c, &p.ID)
			c.String((*string)(&p.Row))
		})
	})
}

func (n *Name) code(c *artifacts.Codec) {
	c.String(&n.Schema)
	c.String(&n.Table)
}

func (d *Def) code(c *artifacts.Codec) {
	d.Name.code(c)
	artifacts.Ints(c, &d.Key)
	artifacts.Slice(c, &d.Columns, func(column *Column, c *artifacts.Codec) {
		c.String(&column.Name)
		artifacts.Int(c, &column.Type.OID)
		artifacts.Int(c, &column.Type.Precision)
		artifacts.Int(c, &column.Type.Scale)
		c.Bool(&column.NotNull)
		c.Bool(&column.Default.Valid)
		c.String(&column.Default.Data)
	})
}
