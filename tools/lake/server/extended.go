package server

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"

	"rocky/tools/lake/cell"
	"rocky/tools/lake/engine"
	"rocky/tools/lake/pgerr"
	"rocky/tools/lake/syntax"
)

const maxParameters = 1<<16 - 1

// A prepared statement is text. Binding puts literals in the place of its parameters.
type prepared struct {
	sql   string
	uses  []syntax.Token
	types []uint32         // 0 where the client gave none, so that it sends text
	blank syntax.Statement // with NULL for each parameter; nil if it is empty
}

type portal struct {
	statement syntax.Statement
	formats   formats
	ran       bool
	held      *engine.Rows   // a result that is fetched in parts
	rest      [][]cell.Value // its rows that are not yet sent
}

func (c *session) extended(ctx context.Context, message pgproto3.FrontendMessage) (err error) {
	switch m := message.(type) {
	case *pgproto3.Parse:
		if c.prepared[m.Name], err = prepare(ctx, m); err == nil {
			c.send(&pgproto3.ParseComplete{})
		}
	case *pgproto3.Bind:
		if c.portals[m.DestinationPortal], err = c.prepared[m.PreparedStatement].bind(ctx, m); err == nil {
			c.send(&pgproto3.BindComplete{})
		}
	case *pgproto3.Describe:
		p := c.portals[m.Name]
		if m.ObjectType == 'S' {
			if p = nil; c.prepared[m.Name] != nil {
				p = &portal{statement: c.prepared[m.Name].blank}
				c.send(&pgproto3.ParameterDescription{ParameterOIDs: c.prepared[m.Name].types})
			}
		}
		return c.describePortal(ctx, p)
	case *pgproto3.Execute:
		return c.execute(ctx, c.portals[m.Portal], int(m.MaxRows))
	case *pgproto3.Close:
		if m.ObjectType == 'S' {
			delete(c.prepared, m.Name)
		} else {
			delete(c.portals, m.Name)
		}
		c.send(&pgproto3.CloseComplete{})
	default:
		return unexpected(message)
	}
	return err
}

var errNoStatement = pgerr.New(pgerr.InvalidStatementName, "the prepared statement or portal does not exist")

func prepare(ctx context.Context, m *pgproto3.Parse) (p *prepared, err error) {
	p = &prepared{sql: m.Query, types: slices.Clone(m.ParameterOIDs)}
	for token := range syntax.Tokens(m.Query) {
		if token.Kind != syntax.Parameter {
			continue
		}
		n, _ := strconv.Atoi(token.Text)
		if n < 1 || n > maxParameters {
			return nil, pgerr.New(pgerr.SyntaxError, "there is no parameter $%s", token.Text)
		}
		p.uses, p.types = append(p.uses, token), append(p.types, make([]uint32, max(0, n-len(p.types)))...)
	}
	if p.blank, err = p.with(ctx, slices.Repeat([]string{"NULL"}, len(p.types))); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *prepared) with(ctx context.Context, literals []string) (syntax.Statement, error) {
	var sql strings.Builder
	copied := 0
	for _, use := range p.uses {
		n, _ := strconv.Atoi(use.Text)
		sql.WriteString(p.sql[copied:use.Start] + " " + literals[n-1] + " ")
		copied = use.End
	}
	statements, err := parse(ctx, sql.String()+p.sql[copied:])
	if len(statements) > 1 {
		return nil, pgerr.New(pgerr.SyntaxError, "cannot insert multiple commands into a prepared statement")
	} else if err != nil || statements == nil {
		return nil, err
	}
	return statements[0], nil
}

func (p *prepared) bind(ctx context.Context, m *pgproto3.Bind) (*portal, error) {
	if p == nil {
		return nil, errNoStatement
	} else if len(m.Parameters) != len(p.types) {
		return nil, pgerr.New(pgerr.ProtocolViolation, "%d parameters were given, and the statement takes %d", len(m.Parameters), len(p.types))
	}
	literals := make([]string, len(p.types))
	for i, data := range m.Parameters {
		text, t := string(data), cell.Type{OID: p.types[i]}
		if literals[i] = "NULL"; data == nil {
			continue
		}
		if formats(m.ParameterFormatCodes).of(i) == pgproto3.BinaryFormat {
			if !t.Known() {
				return nil, pgerr.New(pgerr.FeatureNotSupported, "the type of parameter $%d is not supported", i+1)
			}
			v, err := t.Receive(text)
			if err != nil {
				return nil, err
			}
			text = t.Format(v)
		}
		literals[i] = syntax.QuoteString(text)
	}
	statement, err := p.with(ctx, literals)
	if err != nil {
		return nil, err
	}
	return &portal{statement: statement, formats: slices.Clone(m.ResultFormatCodes)}, nil
}

func (c *session) describePortal(ctx context.Context, p *portal) error {
	if p == nil {
		return errNoStatement
	}
	columns, err := c.engine.Describe(ctx, p.statement)
	if columns != nil {
		c.describe(columns, p.formats)
	} else if err == nil {
		c.send(&pgproto3.NoData{})
	}
	return err
}

// holder is the client of a statement whose rows are fetched a few at a time.
type holder struct {
	*reply
	*portal
}

func (h holder) Send(rows *engine.Rows) (int64, error) {
	h.held = rows
	return 0, rows.Each(func(row []cell.Value) error {
		h.rest = append(h.rest, slices.Clone(row))
		return nil
	})
}

func (c *session) execute(ctx context.Context, p *portal, limit int) error {
	if p == nil || p.ran && p.held == nil {
		return errNoStatement
	} else if p.statement == nil {
		c.send(&pgproto3.EmptyQueryResponse{})
		return nil
	}
	direct := &reply{session: c, formats: p.formats}
	if !p.ran {
		var client engine.Client = direct
		if p.ran = true; limit > 0 {
			client = holder{direct, p}
		}
		tag, err := c.engine.Execute(ctx, p.statement, client)
		if err != nil {
			return err
		} else if p.held == nil {
			c.complete(tag)
			return nil
		}
	}
	if limit <= 0 || limit > len(p.rest) {
		limit = len(p.rest)
	}
	n, err := direct.Send(engine.Fixed(p.held.Columns, p.rest[:limit]))
	if p.rest = p.rest[limit:]; len(p.rest) > 0 {
		c.send(&pgproto3.PortalSuspended{})
	} else {
		c.complete("SELECT " + strconv.FormatInt(n, 10))
	}
	return err
}
