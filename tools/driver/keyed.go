package driver

import (
	"slices"

	"rocky/lint"
	"rocky/resolve"
)

// keyedParents returns the models that one reads, and that have a unique key of several columns.
func (b *Build) keyedParents(model int32) (keyed []lint.Keyed) {
	for read, link := range b.Graph.Nodes[model].Links {
		if link.Kind != resolve.ToModel {
			continue
		}
		if parent := b.Models[link.Index]; slices.ContainsFunc(parent.Keys, func(key []string) bool { return len(key) > 1 }) {
			keyed = append(keyed, lint.Keyed{Read: int32(read), Name: parent.Name, Keys: parent.Keys})
		}
	}
	return keyed
}
