package emit

import (
	"time"

	"rocky/parse/ident"
	"rocky/plan"
)

// Ledger writes the statements of rocky's own tables in a warehouse.
type Ledger interface {
	// CreateLedger returns the statements that make the table of claims, unless it exists.
	CreateLedger(catalog string) []string
	// Claim records that a target is ours, and Release removes that record.
	Claim(target ident.Table, claim plan.Claim) string
	Release(target ident.Table) string

	// CreateRecords makes the table of [plan.Record], unless it exists. The ledger's schema does.
	CreateRecords(catalog string) string
	// Record returns the statements that store records of a target, in place of those of the same partitions.
	Record(target ident.Table, records []plan.Record) []string
	// Forget removes every record of a target.
	Forget(target ident.Table) string

	// CreateCommits makes the table that says which runs wrote which targets, and clears it of what is older than a time.
	CreateCommits(catalog string, expired time.Time) []string
	// Commit records that a run wrote a target.
	Commit(target ident.Table, key, runID string, at time.Time) string
	// Committed returns a query for the schema, the table and the run of each write under a key.
	Committed(catalog, key string) string
}

// Own returns the statements that make a claim the only one on a target. held says whether there is one now.
func Own(target ident.Table, claim plan.Claim, held bool, d Ledger) []string {
	if held {
		return []string{d.Release(target), d.Claim(target, claim)}
	}
	return []string{d.Claim(target, claim)}
}

// announce returns the statements that say whose a target is, and that forget how its old rows were built.
func announce(work *plan.Work, d Ledger) (statements []string) {
	if work.Drop {
		statements = append(statements, d.Release(work.Target))
	}
	if work.Claim != nil {
		statements = append(statements, Own(work.Target, *work.Claim, work.Claimed, d)...)
	}
	if work.Forget {
		statements = append(statements, d.Forget(work.Target))
	}
	return statements
}

func record(work *plan.Work, d Ledger) []string {
	if len(work.Records) == 0 {
		return nil
	}
	return d.Record(work.Target, work.Records)
}

// Fingerprinter is a [Dialect] in which a run can tell that nothing has changed.
type Fingerprinter interface {
	// Fingerprint returns a query whose one row changes with any value in a relation, and with the session's time zone.
	Fingerprint(from string) string
	// Hash returns a whole number that stands for some values, and that can be summed.
	Hash(values []string) string
	// Unstable returns a query for the names of the functions whose result their arguments may not decide.
	Unstable() string
}
