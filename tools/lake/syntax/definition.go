package syntax

import "rocky/tools/lake/table"

func (p *parser) definition() Statement {
	switch {
	case p.accept("create", "schema"):
		return &Schema{Lenient: p.accept("if", "not", "exists"), Name: p.name()}
	case p.accept("drop", "schema"):
		return &Schema{Drop: true, Lenient: p.accept("if", "exists"), Name: p.name(), Cascade: p.cascade()}
	case p.accept("drop", "table"):
		drop := &DropTable{IfExists: p.accept("if", "exists"), Name: p.tableName()}
		p.cascade()
		return drop
	case p.accept("alter", "table"):
		return p.alterTable()
	}
	p.expect("create")
	return p.createTable()
}

func (p *parser) cascade() bool { return !p.accept("restrict") && p.accept("cascade") }

// CREATE [[LOCAL] TEMPORARY] TABLE [IF NOT EXISTS] name (columns and a key) [ON COMMIT DROP]
func (p *parser) createTable() *CreateTable {
	p.accept("local")
	temporary := p.accept("temporary") || p.accept("temp")
	p.expect("table")
	c := &CreateTable{IfNotExists: p.accept("if", "not", "exists"), Name: p.tableName()}
	bracketed(p, func() any {
		if c.Key == nil && p.accept("primary", "key") {
			c.Key = bracketed(p, p.name)
			return nil
		}
		column := p.columnDef()
		if c.Key == nil && p.accept("primary", "key") {
			c.Key = []string{column.Name}
			p.accept("not", "null")
		}
		c.Columns = append(c.Columns, column)
		return nil
	})
	if temporary {
		p.expect("on", "commit", "drop")
		c.Name.Schema = table.TempSchema
	}
	return c
}

// columnDef = name type {[NOT] NULL | DEFAULT operand}
func (p *parser) columnDef() ColumnDef {
	c := ColumnDef{Column: table.Column{Name: p.name(), Type: p.typeName()}}
	for {
		switch {
		case p.accept("not", "null"):
			c.NotNull = true
		case p.accept("default"):
			if c.DefaultExpr = new(p.operand()); c.DefaultExpr.Op == Call { // a default is evaluated only once
				p.unexpected()
			}
		case !p.accept("null"):
			return c
		}
	}
}

// ALTER TABLE [IF EXISTS] name {ADD [COLUMN] ... | DROP [COLUMN] ... | RENAME [[COLUMN] name] TO name}
func (p *parser) alterTable() *AlterTable {
	a := &AlterTable{IfExists: p.accept("if", "exists"), Name: p.tableName()}
	switch {
	case p.accept("add"):
		p.accept("column")
		a.Lenient, a.Add = p.accept("if", "not", "exists"), new(p.columnDef())
	case p.accept("drop"):
		p.accept("column")
		a.Lenient, a.Column = p.accept("if", "exists"), p.name()
		p.cascade()
	case p.accept("rename", "to"):
		a.Rename = p.name()
	default:
		p.expect("rename")
		p.accept("column")
		a.Column = p.name()
		p.expect("to")
		a.Rename = p.name()
	}
	return a
}
