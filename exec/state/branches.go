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
func Branches(dir string) ([]Branch, error) { return list[Branch](dir, branchesBucket) }

// PutBranch stores a branch, in place of any of that name.
func PutBranch(dir string, branch *Branch) error {
	branch.Format = FormatVersion
	return put(dir, branchesBucket, branch.Name, branch)
}

// RemoveBranch forgets a branch. Its tables stay.
func RemoveBranch(dir, name string) error { return put(dir, branchesBucket, name, nil) }
