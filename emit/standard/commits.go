package standard

import (
	"time"

	"rocky/parse/ident"
)

// Commits returns the table that says which runs wrote which of a catalog's targets.
func Commits(catalog string) ident.Table { return own(catalog, "commits_v1") }

// CreateCommits implements [rocky/emit.Ledger].
func (s Statements[S]) CreateCommits(catalog string, expired time.Time) []string {
	return []string{
		s.define(Commits(catalog), "schema_name VARCHAR, table_name VARCHAR, run_key VARCHAR, run_id VARCHAR, committed_at VARCHAR"),
		"DELETE FROM " + s.name(Commits(catalog)) + " WHERE committed_at < " + s.moment(expired),
	}
}

// Commit implements [rocky/emit.Ledger].
func (s Statements[S]) Commit(target ident.Table, key, runID string, at time.Time) string {
	return "INSERT INTO " + s.name(Commits(target.Catalog)) + " VALUES (" + s.recordKey(target) + ", " + s.strings(key, runID) + ", " + s.moment(at) + ")"
}

// Committed implements [rocky/emit.Ledger].
func (s Statements[S]) Committed(catalog, key string) string {
	return "SELECT schema_name, table_name, run_id FROM " + s.name(Commits(catalog)) + " WHERE run_key = " + s.strings(key)
}

// moment is text that sorts by time, and means the same in any session.
func (s Statements[S]) moment(at time.Time) string { return s.strings(at.UTC().Format(time.RFC3339)) }
