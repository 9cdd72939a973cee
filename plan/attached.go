package plan

import (
	"slices"

	"rocky/artifacts"
	"rocky/artifacts/diag"
	"rocky/typecheck"
)

// Attachment is an index or a comment that someone has put on a relation, in a warehouse that drops it with the relation.
type Attachment struct {
	// Index is set for an index, and Text is then the statement that makes it.
	Index string
	// Column is set for a column's comment.
	Column string
	Text   string
	// Lost is set for a constraint or a default, which cannot be put back. Text then says what it is.
	Lost bool
}

// Code implements [artifacts.Value].
func (a *Attachment) Code(c *artifacts.Codec) {
	c.String(&a.Index)
	c.String(&a.Column)
	c.String(&a.Text)
	c.Bool(&a.Lost)
}

// reattach has a step that replaces a relation put back what was on it, and names what has no place on the new one.
func (p *planner) reattach(model int32, existing Existing, step *Step) {
	if existing.Attached == nil || step.Increment != nil && !step.Increment.Fresh {
		return
	}
	m, schema := p.Models[model], p.Schema(model)
	drop := func(format, name string) {
		p.plan.Warnings = append(p.plan.Warnings, about(m, diag.AttachmentLost, "", format, name, m.Target))
	}
	for _, a := range existing.Attached {
		switch {
		case a.Lost:
			drop("%s goes, as %s is replaced", a.Text)
		case a.Index != "" && step.Kind == View:
			drop("the index %q goes, as %s becomes a view", a.Index)
		case a.Column != "" && !slices.ContainsFunc(schema.Columns, func(c typecheck.Column) bool { return p.fold.Equal(c.Name, a.Column) }):
			drop("the comment on %q goes, as %s is not known to keep that column", a.Column)
		default:
			step.Reattach = append(step.Reattach, a)
		}
	}
}
