package api

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"rocky/artifacts/diag"
	"rocky/exec/policy"
	"rocky/parse/config"
	"rocky/parse/ident"
	"rocky/plan"
	"rocky/tools/driver"
	"rocky/typecheck"
)

// ProductStatus is the document of `rocky product status`.
type ProductStatus struct {
	Envelope
	Product string `json:"product"`
	ID      string `json:"product_id"`
	Present bool   `json:"spec_present"`
	Digest  string `json:"spec_digest,omitempty"`
	Error   string `json:"spec_error,omitempty"`
	Model   string `json:"output_model,omitempty"`
	// Problems say how the model falls short of the spec.
	Problems []string        `json:"artifact_problems,omitempty"`
	Spec     *config.Product `json:"spec,omitempty"`
	// These two are of Rocky's drafting of models, and are always zero.
	JournalRows    int  `json:"journal_rows"`
	StagingJournal bool `json:"staging_journal_present"`
}

// ProductList is the document of `rocky product list`.
type ProductList struct {
	Envelope
	Count    int             `json:"count"`
	Products []ProductStatus `json:"products"`
}

func productID(name string) string { return "product:" + name }

func readProducts(project *driver.Project) []ProductStatus {
	products := []ProductStatus{}
	for _, listed := range project.Glob([]string{"products/*.toml"}) {
		name := strings.TrimSuffix(path.Base(listed.Path), path.Ext(listed.Path))
		status := ProductStatus{Envelope: envelope("product_status"), Product: name, ID: productID(name), Present: true}
		file, problems := project.Read(listed.Path)
		if problems == nil {
			status.Digest = fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(file.Text)))
			status.Spec, problems = config.ParseProduct(file)
		}
		if problems != nil {
			status.Error = problems.Error()
		} else {
			status.Model = status.Spec.Output.Model
		}
		products = append(products, status)
	}
	return products
}

// ListProducts reads each spec under products/, and holds its model's columns to it.
func ListProducts(ctx context.Context, options Options) (*ProductList, error) {
	return withSettings(options, func(project *driver.Project) (*ProductList, error) {
		list := &ProductList{Envelope: envelope("product_list"), Products: readProducts(project)}
		if list.Count = len(list.Products); list.Count == 0 {
			return list, nil
		}
		return withProject(ctx, project, fullCompile, func(build *driver.Build) (*ProductList, error) {
			for i := range list.Products {
				if product := &list.Products[i]; product.Spec != nil {
					product.Problems = shortfalls(build, product.Spec)
				}
			}
			return list, nil
		})
	})
}

func shortfalls(build *driver.Build, spec *config.Product) (problems []string) {
	model, err := build.Find(spec.Output.Model)
	if err != nil {
		return []string{err.Error()}
	}
	schema := &build.Checked(model).Schema
	for _, promised := range spec.Output.Columns {
		if slices.ContainsFunc(schema.Columns, func(c typecheck.Column) bool { return ident.EqualFold(c.Name, promised.Name) }) {
			continue
		}
		verb := map[bool]string{true: "is not known to have a", false: "has no"}[schema.Open]
		problems = append(problems, fmt.Sprintf("%s %s column %q", spec.Output.Model, verb, promised.Name))
	}
	return problems
}

// ShowProduct is one of [ListProducts].
func ShowProduct(ctx context.Context, options Options, name string) (*ProductStatus, error) {
	list, err := ListProducts(ctx, options)
	if err != nil {
		return nil, err
	}
	names := mapAll(list.Products, func(p ProductStatus) string { return p.Product })
	if i := slices.Index(names, name); i >= 0 {
		return &list.Products[i], nil
	}
	return nil, NotFound{"product", fmt.Errorf("products/ has no spec %q; %s", name, cmp.Or(diag.Choices(name, slices.Values(names)), "it has none"))}
}

// specsBuiltBy returns the digests of the products whose models are among some steps.
func specsBuiltBy(project *driver.Project, steps []plan.Step) map[string]string {
	specs := map[string]string{}
	for _, product := range readProducts(project) {
		if slices.ContainsFunc(steps, func(step plan.Step) bool { return ident.EqualFold(step.Query.Main.Model, product.Model) }) {
			specs[product.Product] = product.Digest
		}
	}
	return specs
}

// expectSpec refuses a plan unless it was made for a spec with that digest, and the spec still has it.
func expectSpec(project *driver.Project, proposal *policy.Proposal, digest *string) error {
	if digest == nil {
		return nil
	}
	for name, planned := range proposal.Specs {
		if planned != *digest {
			continue
		}
		if !slices.ContainsFunc(readProducts(project), func(p ProductStatus) bool { return p.Product == name && p.Digest == planned }) {
			return Refused{"spec_mismatch", fmt.Errorf("the spec of the product %q has changed since the plan was made; make it again", name)}
		}
		return nil
	}
	return Refused{"spec_mismatch", fmt.Errorf("the plan builds no product whose spec has the digest %q; see `rocky product list`", *digest)}
}
