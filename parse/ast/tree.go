// Package ast is the syntax tree of a SQL query, in any dialect.
//
// A tree is one flat, pointer-free slice: the garbage collector skips it, and a search for a kind
// is a linear scan. Every node has the same shape, so a pass names only the kinds that it cares
// about. A finished tree is immutable.
package ast

import (
	"iter"
	"slices"
	"strings"

	"rocky/artifacts/diag"
	"rocky/parse/ident"
)

// Tree is a parsed text.
type Tree struct {
	Source string
	nodes  []node   // children before parents; nodes[0] stands for none
	words  []string // words[0] is ""
	ctes   []cteUse // ordered by table
}

type node struct {
	kind        Kind
	flags       Flags
	word        uint16
	span        diag.Span
	first, next int32
}

type cteUse struct{ table, cte int32 }

// Root returns the node that spans the text.
func (t *Tree) Root() Node { return Node{t, int32(len(t.nodes) - 1)} }

// Queries returns a model's query, and that of its later runs if it has one.
func (t *Tree) Queries() (first, later Node) {
	if root := t.Root(); root.Kind() == Runs {
		return root.First(), root.First().Next()
	}
	return t.Root(), Node{tree: t}
}

// All yields every node of a kind, inner ones before those around them.
func (t *Tree) All(kind Kind) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for i := range t.nodes {
			if t.nodes[i].kind == kind && !yield(Node{t, int32(i)}) {
				return
			}
		}
	}
}

// Node is a handle on one node. Where a method finds none it returns a node of kind [None],
// on which every method is safe, so paths through partial trees need no checks.
type Node struct {
	tree  *Tree
	index int32
}

func (n Node) data() *node { return &n.tree.nodes[n.index] }

// Exists reports whether n is a node.
func (n Node) Exists() bool { return n.index != 0 }

// Kind says what n is.
func (n Node) Kind() Kind { return n.data().kind }

// Has reports whether a flag is set.
func (n Node) Has(flag Flags) bool { return n.data().flags&flag != 0 }

// Word is the operator or keyword that sets n apart from others of its kind.
func (n Node) Word() string { return n.tree.words[n.data().word] }

// Span is where n stands in the tree's source.
func (n Node) Span() diag.Span { return n.data().span }

// Text is n as it was written.
func (n Node) Text() string { return n.Span().In(n.tree.Source) }

// First returns the first child.
func (n Node) First() Node { return Node{n.tree, n.data().first} }

// Next returns the next sibling.
func (n Node) Next() Node { return Node{n.tree, n.data().next} }

// Last returns the last child.
func (n Node) Last() Node {
	child := n.First()
	for child.Next().Exists() {
		child = child.Next()
	}
	return child
}

// Children yields the children in written order.
func (n Node) Children() iter.Seq[Node] { return n.First().Onward() }

// Onward yields n and the siblings after it.
func (n Node) Onward() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for at := n; at.Exists() && yield(at); at = at.Next() { //nolint:revive // the loop's work is its condition
		}
	}
}

// Len counts the children.
func (n Node) Len() (count int) {
	for range n.Children() {
		count++
	}
	return count
}

// Child returns the first child of a kind.
func (n Node) Child(kind Kind) Node {
	child := n.First()
	for child.Exists() && child.Kind() != kind {
		child = child.Next()
	}
	return child
}

// Find returns the first child whose kind passes a test, such as [Kind.IsExpression].
func (n Node) Find(test func(Kind) bool) Node {
	child := n.First()
	for child.Exists() && !test(child.Kind()) {
		child = child.Next()
	}
	return child
}

// Walk calls visit for n and, where it returns true, for the node's children.
func (n Node) Walk(visit func(Node) bool) {
	if n.Exists() && visit(n) {
		for child := range n.Children() {
			child.Walk(visit)
		}
	}
}

// Unwrap returns the expression inside any parentheses.
func (n Node) Unwrap() Node {
	for n.Kind() == Paren {
		n = n.First()
	}
	return n
}

// Ident returns the identifier of a [Name].
func (n Node) Ident() ident.Ident {
	if n.data().word != 0 {
		return ident.Ident{Text: n.Word()}
	}
	return IdentOf(n.Text(), n.data().flags)
}

// IdentOf returns the identifier that a [Name] with this text and these flags stands for.
func IdentOf(text string, flags Flags) ident.Ident {
	if flags&(Quoted|Segment) != Quoted || len(text) < 2 {
		return ident.Ident{Text: text, Quoted: flags&Quoted != 0}
	}
	inner, closing := text[1:len(text)-1], text[len(text)-1:]
	if flags&Backslashes != 0 && strings.Contains(inner, `\`) {
		inner = strings.NewReplacer(`\\`, `\`, `\`+closing, closing, closing+closing, closing, `\n`, "\n", `\r`, "\r").Replace(inner)
	} else if strings.Contains(inner, closing) {
		inner = strings.ReplaceAll(inner, closing+closing, closing)
	}
	return ident.Ident{Text: inner, Quoted: true}
}

// Path returns the identifiers of a [Path], [Column] or [Names].
func (n Node) Path() ident.Path {
	path := make(ident.Path, 0, n.Len())
	for name := range n.Children() {
		path = append(path, name.Ident())
	}
	return path
}

// CTE returns the definition that a [Table] names, or none if it names a model or a source.
func (n Node) CTE() Node {
	i, found := slices.BinarySearchFunc(n.tree.ctes, n.index, func(use cteUse, table int32) int { return int(use.table - table) })
	if !found {
		return Node{tree: n.tree}
	}
	return Node{n.tree, n.tree.ctes[i].cte}
}

// Tree returns the tree that n belongs to.
func (n Node) Tree() *Tree { return n.tree }
