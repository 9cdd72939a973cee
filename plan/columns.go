package plan

import (
	"cmp"
	"fmt"
	"slices"

	"rocky/artifacts"
	"rocky/parse/ident"
	"rocky/resolve"
)

// ColumnChange is one way in which a query's columns differ from those of its table.
type ColumnChange struct {
	Kind     ChangeKind
	Name     string
	From, To string // the stored type and the query's
}

// ChangeKind is what became of a column.
type ChangeKind uint8

// The kinds of change. A column that only moved has not changed, since writes go by name.
const (
	Added ChangeKind = iota
	Removed
	Retyped
)

func (c ColumnChange) String() string {
	switch c.Kind {
	case Added:
		return fmt.Sprintf("the column %q is new", c.Name)
	case Removed:
		return fmt.Sprintf("the column %q is gone", c.Name)
	}
	return fmt.Sprintf("the column %q was %s and is %s", c.Name, c.From, c.To)
}

// Code implements [artifacts.Value].
func (c *ColumnChange) Code(codec *artifacts.Codec) {
	artifacts.Int(codec, &c.Kind)
	for _, text := range []*string{&c.Name, &c.From, &c.To} {
		codec.String(text)
	}
}

// CompareColumns matches columns by name. A wanted column with no type fits any.
func CompareColumns(stored, wanted []resolve.Column, fold ident.Case) (changes []ColumnChange) {
	stored = slices.Clone(stored)
	for _, column := range wanted {
		i := slices.IndexFunc(stored, func(c resolve.Column) bool { return fold.Equal(c.Name, column.Name) })
		if i < 0 {
			changes = append(changes, ColumnChange{Kind: Added, Name: column.Name, To: column.Type})
			continue
		}
		if was := stored[i].Type; was != cmp.Or(column.Type, was) {
			changes = append(changes, ColumnChange{Retyped, stored[i].Name, was, column.Type})
		}
		stored = slices.Delete(stored, i, i+1)
	}
	for _, column := range stored {
		changes = append(changes, ColumnChange{Kind: Removed, Name: column.Name, From: column.Type})
	}
	return changes
}

func codeColumn(column *resolve.Column, c *artifacts.Codec) {
	c.String(&column.Name)
	c.String(&column.Type)
	c.Bool(&column.NotNull)
}
