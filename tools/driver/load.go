package driver

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"rocky/artifacts/diag"
	"rocky/exec/adapter"
	"rocky/parse"
	"rocky/parse/config"
	"rocky/parse/ident"
	"rocky/plan"
)

// LoadRequest is a load pipeline with the flags applied.
type LoadRequest struct {
	config.LoadSettings
	// Target has no Name where each file names its table.
	Target ident.Table
	Adopt  bool
}

// FilesToLoad lists a request's files by table.
func (b *Build) FilesToLoad(request *LoadRequest) (tables []LoadedTable, err error) {
	extensions, index := loadFormats[request.Format], map[ident.Table]int{}
	if extensions == nil {
		return nil, fmt.Errorf("unknown format %q; choose csv, parquet or jsonl", request.Format)
	}
	for _, file := range b.dataFiles(request.Source, extensions) {
		target := ident.Table{
			Catalog: b.storedName(cmp.Or(request.Target.Catalog, b.Project.Settings.Catalog)),
			Schema:  b.storedName(request.Target.Schema), Name: b.storedName(cmp.Or(request.Target.Name, parse.Stem(file.Path))),
		}
		key := b.Project.Settings.Dialect.Case.TableKey(target)
		if _, seen := index[key]; !seen {
			index[key], tables = len(tables), append(tables, LoadedTable{Target: target})
		}
		tables[index[key]].Files = append(tables[index[key]].Files, LoadedFile{Path: file.Path, Bytes: file.Stamp.Size})
	}
	if tables == nil {
		return nil, fmt.Errorf("%s has no file that ends in %s", b.Abs(request.Source), strings.Join(extensions, ", "))
	}
	return tables, nil
}

// LoadFiles fills in what becomes of the tables of [Build.FilesToLoad]. Each is one transaction.
func (b *Build) LoadFiles(ctx context.Context, warehouse adapter.Warehouse, request *LoadRequest, tables []LoadedTable) error {
	how := adding
	if request.Truncate {
		how = refilling
	}
	return b.withLoader(ctx, warehouse, func(l *loader) error {
		l.adopt = request.Adopt
		for i := 0; i < len(tables) && ctx.Err() == nil; i++ {
			b.Progress("loading", i, len(tables))
			table := &tables[i]
			s := &seedFile{
				Seed: new(config.Seed), path: table.Files[0].Path, target: table.Target, strategy: config.Load,
				delimiter: request.Delimiter, reload: "pass --truncate to empty the table first",
			}
			if !request.Create && b.ExistingAt(l.state)(s.target).Kind == plan.Nothing {
				table.Problems = diag.List{diag.New(diag.BuildFailed, diag.Location{File: s.path}, "%s does not exist, and create_table is false", s.target)}
				continue
			}
			*table = l.load(ctx, s, how, table.Files)
		}
		return nil
	})
}
