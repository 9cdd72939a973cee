package refactor

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"rocky/artifacts/diag"
	"rocky/parse"
	"rocky/parse/ast"
	"rocky/parse/config"
	"rocky/parse/ident"
	"rocky/resolve"
	"rocky/tools/driver"
	"rocky/tools/navigate"
	"rocky/tools/workspace"
	"rocky/typecheck/lineage"
)

type modelRename struct {
	*driver.Build
	model     int32
	old, name string
	// entries are those of the model's own config.
	entries []navigate.Entry
	// tableFollows is set if the model's table takes the new name too.
	tableFollows bool
}

func renameModel(ctx context.Context, b *driver.Build, model int32, name string) (*Change, error) {
	m := b.Models[model]
	if err := checkName(name, m.Name); err != nil {
		return nil, err
	}
	if other, taken := b.Named(name); taken && other != model {
		return nil, fmt.Errorf("there is a model named %q already: %s", name, b.Models[other].Path)
	}
	if err := refuseUnparsed(b, m.Name); err != nil {
		return nil, err
	}
	r := &modelRename{Build: b, model: model, old: m.Name, name: name, entries: navigate.Entries(b.Notes(model).Config)}
	r.tableFollows = r.entry("target.table") == nil && !config.IsIncremental(m.Strategy)
	readers, err := navigate.ReadersOf(ctx, b, lineage.Model(model))
	if err != nil {
		return nil, err
	}
	uses, err := navigate.ConfigUses(ctx, b, r.old, func(c lineage.Column) bool { return c == lineage.Column{Relation: lineage.Model(model)} })
	if err != nil {
		return nil, err
	}
	p := &proof{before: b, renamed: func(_ lineage.Relation, column string) string { return column }, read: map[string]*navigate.Document{}}
	for failed := map[string]error{}; ; {
		e := newEditor()
		for _, d := range readers {
			p.read[d.File.Path] = d
			r.editReader(e, d, failed[d.File.Path] != nil || mayHide(d, r.old))
		}
		r.editConfigs(e, uses)
		if err := r.moveFiles(e); err != nil {
			return nil, err
		}
		change := e.change()
		failures, err := p.failures(ctx, change)
		if err != nil {
			return nil, err
		}
		if _, named := p.after.Named(name); !named {
			return nil, fmt.Errorf("cannot rename %q: its config makes the name from a variable", r.old)
		}
		if failures == nil {
			return change, nil
		}
		for _, f := range failures {
			if failed[f.file] != nil || p.read[f.file] == nil {
				return nil, fmt.Errorf("cannot rename %q to %q: %w", r.old, name, cmp.Or(failed[f.file], f.why))
			}
			failed[f.file] = f.why
		}
	}
}

func (r *modelRename) entry(key string) *navigate.Entry {
	if i := slices.IndexFunc(r.entries, func(e navigate.Entry) bool { return e.Is(key) }); i >= 0 {
		return &r.entries[i]
	}
	return nil
}

// changes reports whether a name of so many parts is one that will no longer lead to the model.
func (r *modelRename) changes(last string, parts int) bool {
	return ident.EqualFold(last, r.old) && (parts == 1 || r.tableFollows)
}

// editReader with aliased set keeps the old name as an alias, for a query in which the new one is taken.
func (r *modelRename) editReader(e *editor, d *navigate.Document, aliased bool) {
	follows := func(ref navigate.Ref) bool {
		written := d.Model.Reads[ref.Read]
		return d.Reads[ref.Read].Kind == resolve.ToModel && d.Reads[ref.Read].Index == r.model && r.changes(written.Last().Text, len(written))
	}
	e.respell(r.Build, d.Places(func(ref navigate.Ref) bool {
		return ref.Kind == navigate.Relation && follows(ref) && (!aliased || ref.Symbol == 0)
	}), r.name)
	for _, ref := range d.Refs {
		if aliased && ref.Kind == navigate.Relation && ref.Symbol == 0 && follows(ref) && !ref.Node.Child(ast.Alias).Exists() && !isArgument(d, ref) {
			e.insert(d.File, ref.Span.End, keyword(d, " as ")+ref.Span.In(d.File.Text))
		}
	}
	// A table that a function takes by name, or as a text such as 'main.orders', has no name of its own in the file.
	for _, mention := range d.Body.Mentions {
		at := d.Trace(mention.Span)
		written := at.In(d.File.Text)
		name := navigate.WordAt(d.File.Text, at.Start+uint32(len(strings.TrimRight(written, `'"`))))
		if (mention.Use == parse.Argument || strings.HasPrefix(written, "'")) && follows(navigate.Ref{Read: mention.Read}) && ident.EqualFold(name.In(d.File.Text), r.old) {
			e.replace(d.File, name, r.name)
		}
	}
}

func (r *modelRename) editConfigs(e *editor, uses []navigate.ConfigUse) {
	for i := range uses {
		if parts := strings.Split(uses[i].Name, "."); ident.EqualFold(uses[i].Name, r.old) || r.changes(parts[len(parts)-1], len(parts)) {
			e.replace(uses[i].File, uses[i].Inner(), r.name)
		}
	}
	switch m := r.Models[r.model]; {
	case m.IsEphemeral():
	case r.tableFollows:
		e.note("%s builds a table of its new name; the warehouse keeps %s until you drop it", r.name, m.Target)
		noteLeftovers(e, r.Build, r.old, func(int32) bool { return true })
	case r.entry("target.table") == nil:
		r.pinTable(e)
		e.note("%s keeps its rows, so it goes on writing %s: target.table now says so", r.name, m.Target)
	}
}

// pinTable names the table that the model has now in its config, in the form in which that has its [target].
func (r *modelRename) pinTable(e *editor) {
	document, source := r.Notes(r.model).Config, r.Body(r.model).File
	file, table := document.File, fmt.Sprintf("table = %q", r.old)
	if file.Path == source.Path {
		file = source
	}
	switch target := r.entry("target"); {
	case file.Path == "":
		file.Path = strings.TrimSuffix(source.Path, path.Ext(source.Path)) + ".toml"
		if parse.Stem(source.Path) == r.old {
			file.Path = path.Join(path.Dir(source.Path), r.name+".toml")
		}
		e.insert(file, 0, "target."+table+"\n")
		e.file(file).IsNew = true
	case target == nil && file.Path == source.Path:
		e.insert(file, document.Span.Start, "\ntarget."+table)
	case target == nil:
		e.insert(file, 0, "target."+table+"\n")
	case target.InHeader:
		header, _, _ := strings.Cut(file.Text[target.Span.End:], "\n")
		e.insert(file, target.Span.End+uint32(len(header)), "\n"+table)
	case strings.HasPrefix(strings.TrimSpace(file.Text[target.Span.End:]), "."):
		e.insert(file, target.Span.Start, "target."+table+"\n")
	default:
		e.insert(file, target.Span.End+uint32(strings.IndexByte(file.Text[target.Span.End:], '{')+1), " "+table+",")
	}
}

// moveFiles renames the files that are named after the model.
func (r *modelRename) moveFiles(e *editor) error {
	files := r.Files(r.model)
	var paths []string
	if ident.EqualFold(parse.Stem(files.Source.Path), r.old) {
		paths = append(paths, files.Source.Path, files.Sidecar.Path)
	}
	if contract := r.Contract(r.model); contract != nil {
		paths = append(paths, contract.Path)
	}
	for _, from := range slices.DeleteFunc(paths, func(file string) bool { return file == "" }) {
		file, unreadable := r.Read(from)
		if unreadable != nil {
			return unreadable
		}
		to := path.Join(path.Dir(from), r.name+path.Base(from)[len(r.old):])
		if taken := r.Stamp(to); taken != (workspace.Stamp{}) && taken != r.Stamp(from) {
			return fmt.Errorf("there is a file %s already", to)
		}
		e.file(file).MoveTo = to
	}
	return nil
}

// noteLeftovers names the hooks that have a word in them, and the keys of rocky.toml. Those are about the warehouse's tables.
func noteLeftovers(e *editor, b *driver.Build, word string, concerned func(model int32) bool) {
	for model, m := range b.Models {
		if m.Hooks != nil && concerned(int32(model)) && navigate.Mentions(strings.Join(slices.Concat(m.Hooks.Before, m.Hooks.After), " "), word) {
			e.note("a hook of %s has %q in it, and is left as it is", m.Name, word)
		}
	}
	file, _ := b.Read(b.ConfigPath()) // a folder of models has none
	for _, entry := range navigate.Entries(config.Whole(file)) {
		if !entry.IsKey && entry.Path[0] != "adapter" && !entry.Is(navigate.ExposureReads) && navigate.Mentions(entry.Text, word) {
			e.note("%s in %s has %q in it, and is left as it is", strings.Join(entry.Path, "."), file.Path, word)
		}
	}
}

// isArgument reports whether a table is passed to a macro or a function, so that the FROM around it is not the author's.
func isArgument(d *navigate.Document, table navigate.Ref) bool {
	start := table.Node.Span().Start
	return !d.IsDSL() && d.Trace(diag.Span{Start: start - 1, End: start}).End != d.Trace(table.Node.Span()).Start
}

// keyword returns some lower-case keywords in the case in which a query has its own.
func keyword(d *navigate.Document, words string) string {
	if text := d.Query().In(d.File.Text); !d.IsDSL() && (strings.Contains(text, "FROM") || !strings.Contains(text, "from")) {
		return strings.ToUpper(words)
	}
	return words
}
