package resolve

import (
	"rocky/artifacts"
	"rocky/parse/ident"
)

// Catalog is the relations that a warehouse held when it was last observed.
type Catalog struct {
	// Origin says where the schemas came from, in words for a message.
	Origin    string
	Relations []Relation
	// Fallbacks are the schemas searched for a name after the default one, such as the system's own.
	Fallbacks []ident.Table
}

// Relation is a table or a view.
type Relation struct {
	Name    ident.Table
	Columns []Column // none if they cannot be known
	IsView  bool
	// Reads holds the relations that a view names.
	Reads []ident.Path
	// Seed is the file that describes a table which the warehouse does not hold yet.
	Seed string
	// LoadedByRun is set if a run loads that table before it builds any model.
	LoadedByRun bool
}

// Column is one column of a source.
type Column struct {
	Name    string
	Type    string // as the warehouse spells it
	NotNull bool
}

// Extend returns the last relation, which it adds first unless that has the name already.
func (c *Catalog) Extend(name ident.Table) *Relation {
	if n := len(c.Relations); n == 0 || c.Relations[n-1].Name != name {
		c.Relations = append(c.Relations, Relation{Name: name})
	}
	return &c.Relations[len(c.Relations)-1]
}

// Code implements [artifacts.Value].
func (c *Catalog) Code(codec *artifacts.Codec) {
	codec.String(&c.Origin)
	artifacts.Slice(codec, &c.Relations, (*Relation).Code)
	artifacts.Slice(codec, &c.Fallbacks, (*ident.Table).Code)
}

// Code implements [artifacts.Value].
func (r *Relation) Code(c *artifacts.Codec) {
	r.Name.Code(c)
	c.Bool(&r.IsView)
	artifacts.Slice(c, &r.Reads, (*ident.Path).Code)
	c.String(&r.Seed)
	c.Bool(&r.LoadedByRun)
	artifacts.Slice(c, &r.Columns, func(column *Column, c *artifacts.Codec) {
		c.String(&column.Name)
		c.String(&column.Type)
		c.Bool(&column.NotNull)
	})
}
