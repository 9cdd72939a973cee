package driver

import (
	"context"
	"fmt"
	"path"
	"slices"
	"sync"
	"time"

	"rocky/artifacts"
	"rocky/artifacts/diag"
	"rocky/exec/adapter"
	"rocky/parse"
	"rocky/parse/dialect"
	"rocky/parse/ident"
	"rocky/parse/sql"
	"rocky/resolve"
	"rocky/tools/workspace"
)

// observation is source schemas as they were last seen, kept in .rocky/catalog.
type observation struct {
	tool string
	// patterns name the files that decide the schemas. While those files keep their stamps, nothing is fetched.
	patterns []string
	files    []workspace.File
	seen     int64 // in Unix seconds
	digest   artifacts.Digest
	// encoded is a resolve.Catalog, which only the resolve stage needs decoded.
	encoded string
	// caveats say what could not be learned.
	caveats diag.List
}

func (o *observation) Code(c *artifacts.Codec) {
	if c.String(&o.tool); o.tool != toolIdentity() {
		c.Fail()
		return
	}
	c.Strings(&o.patterns)
	artifacts.Slice(c, &o.files, (*workspace.File).Code)
	artifacts.Int(c, &o.seen)
	artifacts.Hash(c, &o.digest)
	c.String(&o.encoded)
	o.caveats.Code(c)
}

// sources is what one place tells of the sources for one compile.
type sources struct {
	digest  artifacts.Digest
	load    func() *resolve.Catalog // nil if nothing is known
	caveats diag.List
	// age is set where the schemas could not be fetched again.
	age string
	// recalled is set for a server's schemas that this compile has not fetched.
	recalled bool
}

func (o *observation) sources() sources {
	known := sources{digest: o.digest, caveats: o.caveats}
	if o.encoded != "" {
		known.load = sync.OnceValue(func() *resolve.Catalog {
			catalog := new(resolve.Catalog)
			if err := artifacts.Decode([]byte(o.encoded), catalog); err != nil {
				panic(err) // this build encoded it, and the file's digest held
			}
			return catalog
		})
	}
	return known
}

// watch starts an observation of what some files decide.
func (p *Project) watch(patterns ...string) *observation {
	o := &observation{tool: toolIdentity(), seen: time.Now().Unix()}
	p.watchMore(o, patterns)
	return o
}

// watchMore must be called before the files are read.
func (p *Project) watchMore(o *observation, patterns []string) {
	now := time.Now()
	for _, file := range p.Glob(patterns) {
		o.files = append(o.files, workspace.File{Path: file.Path, Stamp: file.Stamp.Settled(now)})
	}
	o.patterns = append(o.patterns, patterns...)
}

func (p *Project) isCurrent(o *observation) bool {
	return o != nil && slices.Equal(o.files, p.Glob(o.patterns))
}

func (o *observation) record(catalog *resolve.Catalog) {
	encoded := artifacts.Append(nil, catalog)
	o.encoded, o.digest = string(encoded), artifacts.Sum(encoded)
}

func (p *Project) observationPath(subject string) string {
	return p.Store("catalog", artifacts.Sum([]byte(subject)).String()[:16])
}

// recall returns the stored observation of a subject, or nil.
func (p *Project) recall(subject string) *observation {
	stored := new(observation)
	if artifacts.ReadFile(p.observationPath(subject), stored) != nil {
		return nil
	}
	return stored
}

func (p *Project) remember(subject string, o *observation) sources {
	_ = artifacts.WriteFile(p.observationPath(subject), o) // without it they are only fetched again
	return o.sources()
}

// observe returns the source schemas, from the seed if that is asked for, and otherwise from the warehouse.
// A server is asked only to refresh them; [Build.confirmErrors] asks it later if there is cause.
func (p *Project) observe(ctx context.Context, refresh bool) (sources, error) {
	switch {
	case p.Options.WithSeed:
		return p.observeSeed(ctx)
	case p.databaseExists() && p.Settings.Dialect == dialect.DuckDB:
		return p.observeDatabase(ctx, false)
	case p.hasServer() && refresh:
		return p.observeDatabase(ctx, true)
	case p.hasServer():
		var known sources
		if stored := p.recall(p.catalogSubject()); stored != nil {
			known = stored.sources()
		}
		known.recalled = true
		return known, nil
	}
	return sources{}, nil
}

// observeDatabase fetches the schemas if the database has changed, or else only if it is told to insist.
func (p *Project) observeDatabase(ctx context.Context, insist bool) (sources, error) {
	stored := p.recall(p.catalogSubject())
	if !insist && p.isCurrent(stored) {
		return stored.sources(), nil
	}
	fresh := p.watch()
	if file := p.databaseFile(); file != "" {
		p.watchMore(fresh, []string{file, file + ".wal"})
	}
	err := p.look(ctx, func(warehouse adapter.Warehouse) error {
		return p.fetch(ctx, fresh, warehouse, p.catalogSubject(), insist)
	})
	switch {
	case err == nil:
		return p.remember(p.catalogSubject(), fresh), nil
	case stored == nil:
		return sources{caveats: caveat(diag.Location{}, "no source is checked: %v", err)}, ctx.Err()
	}
	known := stored.sources()
	known.age = fmt.Sprintf("the source schemas are %s old", time.Since(time.Unix(stored.seen, 0)).Round(time.Second))
	known.caveats = caveat(diag.Location{}, "%s: %v", known.age, err)
	return known, ctx.Err()
}

func caveat(at diag.Location, format string, args ...any) diag.List {
	return diag.List{diag.New(diag.StaleSources, at, format, args...)}
}

// fetch records a warehouse's catalog.
func (p *Project) fetch(ctx context.Context, o *observation, warehouse adapter.Warehouse, origin string, remote bool) error {
	catalog, err := warehouse.Catalog(ctx)
	if late, isLate := warehouse.(lateViews); isLate && err == nil {
		err = p.bindViews(ctx, o, late, catalog, remote)
	}
	if err != nil {
		return err
	}
	catalog.Origin = path.Base(origin)
	o.record(catalog)
	return ctx.Err()
}

// lateViews is a warehouse whose views get their columns each time that they are read.
type lateViews interface {
	SourceViews(ctx context.Context) (map[ident.Table]string, error)
	Describe(ctx context.Context, from string) ([]resolve.Column, error)
}

// bindViews gives each view the columns that it has now, or unknown ones if it cannot be bound.
// Unless remote is set, one that names a URL keeps those that it was made with.
func (p *Project) bindViews(ctx context.Context, o *observation, warehouse lateViews, catalog *resolve.Catalog, remote bool) error {
	views, err := warehouse.SourceViews(ctx)
	if err != nil {
		return err
	}
	for i := range catalog.Relations {
		relation := &catalog.Relations[i]
		definition, isView := views[relation.Name]
		if relation.IsView = isView; isView {
			relation.Reads = viewReads(definition)
		}
		if !isView || !remote && parse.IsURL(definition) {
			continue
		}
		p.watchMore(o, namedFiles(definition))
		if relation.Columns, err = warehouse.Describe(ctx, dialect.DuckDB.QuoteTable(relation.Name)); err != nil {
			relation.Columns = nil
		}
	}
	return nil
}

// viewReads returns the relations that a CREATE VIEW names.
func viewReads(definition string) []ident.Path {
	for tokens := range sql.Statements(definition, dialect.DuckDB) {
		if as := slices.IndexFunc(tokens, func(token sql.Token) bool { return token.Word == "AS" }); as >= 0 {
			query := diag.File{Path: "view.sql", Text: definition[tokens[as].Span.End:]}
			model, _, _ := parse.Parse(&parse.Inputs{Source: query, Folder: &noFolder, Settings: &parse.Settings{Dialect: dialect.DuckDB}})
			return model.Reads
		}
	}
	return nil
}

// namedFiles returns the strings of a script that could be files to read, whose columns then decide its tables'.
func namedFiles(script string) (patterns []string) {
	for tokens := range sql.Statements(script, dialect.DuckDB) {
		for _, token := range tokens {
			if text := token.Ident(script).Text; (token.Kind == sql.String || token.Kind == sql.QuotedName) && !parse.IsURL(text) && mayNameFiles(text) {
				patterns = append(patterns, text)
			}
		}
	}
	slices.Sort(patterns)
	return slices.Compact(patterns)
}

func mayNameFiles(text string) bool {
	return parse.HasDataExtension(text) || path.Base(text) == "*" && text != "*"
}
