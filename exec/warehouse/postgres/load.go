package postgres

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"strings"

	"rocky/exec/adapter"
	"rocky/parse/dialect"
	"rocky/parse/ident"
	"rocky/resolve"
)

// Load implements [adapter.Loader].
func (s *session) Load(ctx context.Context, table ident.Table, _ []resolve.Column, rows adapter.RowStream) error {
	from, to := io.Pipe()
	written := make(chan error, 1)
	go func() {
		err := writeCopyText(to, rows)
		to.CloseWithError(err)
		written <- err
	}()
	statement := "COPY " + dialect.Postgres.QuoteTable(table) + " FROM STDIN"
	_, err := s.conn.CopyFrom(ctx, from, statement)
	from.CloseWithError(err) // so that the writer ends
	return cmp.Or(s.statementError(err, ""), <-written)
}

func writeCopyText(to io.Writer, rows adapter.RowStream) error {
	out, escape := bufio.NewWriterSize(to, 64<<10), strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`, "\t", `\t`)
	for row, err := range rows {
		for i := 0; i < len(row) && err == nil; i++ {
			text, end := `\N`, "\t"
			if row[i] != nil {
				text = escape.Replace(*row[i])
			}
			if i == len(row)-1 {
				end = "\n"
			}
			_, err = out.WriteString(text + end)
		}
		if err != nil {
			return err
		}
	}
	return out.Flush()
}
