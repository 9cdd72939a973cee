package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/user"
	"regexp"
	"slices"
	"time"

	"rocky/artifacts/diag"
	"rocky/exec/adapter"
	"rocky/exec/state"
	"rocky/plan"
	"rocky/tools/driver"
)

// ShadowSuffix ends the name of a shadow table, unless a request says otherwise.
const ShadowSuffix = "_rocky_shadow"

// Aside says where to build in place of the models' own tables. The zero value is in those.
type Aside struct {
	// Shadow is implied by ShadowSuffix and by ShadowSchema.
	Shadow                     bool
	ShadowSuffix, ShadowSchema string
	Branch                     string
}

// Route looks up the branch, if there is one.
func (a Aside) Route(project *driver.Project) (plan.Route, error) {
	switch {
	case a.Branch != "" && a != Aside{Branch: a.Branch}, a.ShadowSuffix != "" && a.ShadowSchema != "":
		return plan.Route{}, errors.New("give only one of --branch, --shadow-suffix and --shadow-schema")
	case a.Branch != "":
		branch, err := findBranch(project, a.Branch)
		return plan.Route{Schema: branch.Schema, Lasting: true}, err
	case a.ShadowSchema != "":
		return plan.Route{Schema: a.ShadowSchema}, nil
	case a.Shadow || a.ShadowSuffix != "":
		return plan.Route{Suffix: cmp.Or(a.ShadowSuffix, ShadowSuffix)}, nil
	}
	return plan.Route{}, nil
}

func findBranch(project *driver.Project, name string) (state.Branch, error) {
	branches, err := project.State().Branches()
	if i := slices.IndexFunc(branches, func(b state.Branch) bool { return b.Name == name }); i >= 0 {
		return branches[i], nil
	}
	help := diag.Choices(name, slices.Values(mapAll(branches, func(b state.Branch) string { return b.Name })))
	return state.Branch{}, cmp.Or(err, fmt.Errorf("there is no branch %q; %s", name, cmp.Or(help, "make it with `rocky branch create`")))
}

// BranchResult is the document of `rocky branch create` and `show`.
type BranchResult struct {
	Envelope
	Branch state.Branch `json:"branch"`
}

// BranchList is the document of `rocky branch list`.
type BranchList struct {
	Envelope
	Total    int            `json:"total"`
	Branches []state.Branch `json:"branches"`
}

// BranchDeleted is the document of `rocky branch delete`.
type BranchDeleted struct {
	Envelope
	Name    string `json:"name"`
	Removed bool   `json:"removed"`
}

// withSettings lends a project to use without compiling it.
func withSettings[T any](options Options, use func(*driver.Project) (*T, error)) (*T, error) {
	if _, err := readConfig(options); err != nil {
		return nil, err
	}
	project, err := driver.Open(options)
	if err != nil {
		return nil, err
	}
	defer project.Close()
	return use(project)
}

// CreateBranch names a schema for runs to build in. It does not write to the warehouse.
func CreateBranch(options Options, name, description string) (*BranchResult, error) {
	if !regexp.MustCompile(`^[A-Za-z0-9_.\-]{1,64}$`).MatchString(name) {
		return nil, fmt.Errorf("%q cannot name a branch; use up to 64 letters, digits, dots, dashes and underscores", name)
	}
	return withSettings(options, func(project *driver.Project) (*BranchResult, error) {
		if _, err := findBranch(project, name); err == nil {
			return nil, fmt.Errorf("the branch %q exists already", name)
		}
		branch := state.Branch{Name: name, Schema: "branch__" + name, CreatedAt: time.Now().UTC(), Description: description}
		if creator, err := user.Current(); err == nil {
			branch.CreatedBy = creator.Username
		}
		err := project.State().PutBranch(&branch)
		return &BranchResult{envelope("branch create"), branch}, err
	})
}

// ShowBranch describes one.
func ShowBranch(options Options, name string) (*BranchResult, error) {
	return withSettings(options, func(project *driver.Project) (*BranchResult, error) {
		branch, err := findBranch(project, name)
		return &BranchResult{envelope("branch show"), branch}, err
	})
}

// ListBranches lists them by name.
func ListBranches(options Options) (*BranchList, error) {
	return withSettings(options, func(project *driver.Project) (*BranchList, error) {
		branches, err := project.State().Branches()
		return &BranchList{envelope("branch list"), len(branches), append([]state.Branch{}, branches...)}, err
	})
}

// DeleteBranch forgets one. Its tables become orphans.
func DeleteBranch(options Options, name string) (*BranchDeleted, error) {
	return withSettings(options, func(project *driver.Project) (*BranchDeleted, error) {
		if _, err := findBranch(project, name); err != nil {
			return nil, err
		}
		return &BranchDeleted{envelope("branch delete"), name, true}, project.State().RemoveBranch(name)
	})
}

// PromoteRequest says which branch to promote. Of the run's request it takes what chooses models, and the consents.
type PromoteRequest struct {
	RunRequest
	// AllowBreaking lets a table lose a column, or get a type that its readers may not expect.
	AllowBreaking bool
}

// PlanPromotion stores a plan that puts the tables built on a branch in place of the models' own, once they pass their tests.
func PlanPromotion(ctx context.Context, options Options, request PromoteRequest) (*PlanResult, error) {
	return storePlan(ctx, options, &request.RunRequest, driver.PromotePlan, func(p *planning, warehouse adapter.Warehouse) (*driver.Emitted, error) {
		return p.build.EmitPromotion(ctx, warehouse, p.selected, p.options, request.AllowBreaking)
	})
}
