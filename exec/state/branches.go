package state

import "time"

const branchesBucket = "branches"

// Branch is a named schema in which runs build aside.
type Branch struct {
	Format      int       `json:"format"`
	Name        string    `json:"name"`
	Schema      string    `json:"schema_prefix"`
	CreatedBy   string    `json:"created_by"`
	CreatedAt   time.Time `json:"created_at"`
	Description string    `json:"description,omitempty"`
}

// Branches returns them by name.
func (s Store) Branches() ([]Branch, error) { return list[Branch](s, branchesBucket) }

// PutBranch stores a branch, in place of any of that name.
func (s Store) PutBranch(branch *Branch) error {
	branch.Format = FormatVersion
	return s.put(branchesBucket, branch.Name, branch)
}

// RemoveBranch forgets a branch. Its tables stay.
func (s Store) RemoveBranch(name string) error { return s.put(branchesBucket, name, nil) }
