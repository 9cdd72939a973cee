package driver

import (
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/zeebo/blake3"

	"rocky/artifacts"
	"rocky/parse/dialect"
	"rocky/parse/ident"
	"rocky/parse/sql"
	"rocky/resolve"
	"rocky/tools/workspace"
)

// seedData digests the rows that a project's own files hold: seed files, data/seed.sql, and files that models scan.
type seedData struct {
	*Build
	counts func(file string) bool
	files  map[string]artifacts.Digest
	// tables is by the last part of a name, in lower case. Tables that share one change together.
	tables map[string]artifacts.Digest
}

func newSeedData(b *Build, counts func(file string) bool) *seedData {
	d := &seedData{b, counts, map[string]artifacts.Digest{}, map[string]artifacts.Digest{}}
	if b.hasSeedScript() && counts(workspace.SeedFile) {
		script, _ := b.readSeed() // one that cannot be read fills no table
		d.addScript(script.Text)
	}
	for _, seed := range b.seeds {
		table := ident.Lower(seed.target.Name)
		d.tables[table] = digestOfAll(d.tables[table].String(), seed.settings(), d.matching(seed.path))
	}
	return d
}

// dataPatterns returns those of the files that the seed script and the models read, whatever their extensions.
func (b *Build) dataPatterns() []string {
	script, _ := b.readSeed()
	patterns := namedFiles(script.Text)
	for _, m := range b.Models {
		for _, scan := range m.Scans {
			patterns = append(patterns, scan.Patterns...)
		}
	}
	for _, source := range b.Config.Sources {
		if source.Path != "" {
			patterns = append(patterns, source.Path)
		}
	}
	slices.Sort(patterns)
	return slices.Compact(patterns)
}

func (d *seedData) readBy(model int32) artifacts.Digest {
	m := d.Models[model]
	var parts []string
	for read, link := range d.Graph.Nodes[model].Links {
		if table, seeded := d.tables[ident.Lower(m.Reads[read].Last().Text)]; seeded && link.Kind == resolve.ToSource {
			parts = append(parts, table.String())
		}
	}
	for _, scan := range m.Scans {
		parts = append(parts, d.matching(scan.Patterns...))
	}
	slices.Sort(parts)
	return digestOfAll(slices.Compact(parts)...)
}

// addScript gives each table a digest of the statements that write it, and of the tables and files that those name.
// A statement that writes no table, such as SET, counts for all after it.
func (d *seedData) addScript(script string) {
	var settings artifacts.Digest
	for tokens := range sql.Statements(script, dialect.DuckDB) {
		parts := []string{settings.String(), d.matching(namedFiles(sql.Extent(tokens).In(script))...)}
		for _, token := range tokens {
			if parts = append(parts, token.Spelling(script)); token.Kind != sql.Word && token.Kind != sql.QuotedName {
				continue
			}
			if earlier, written := d.tables[ident.Lower(token.Ident(script).Text)]; written {
				parts = append(parts, earlier.String())
			}
		}
		if table := writtenName(tokens, script); table != "" {
			d.tables[table] = digestOfAll(parts...)
		} else {
			settings = digestOfAll(parts...)
		}
	}
}

var (
	beforeWrittenName = strings.Fields("create or replace temp temporary table view schema if not exists insert ignore into update delete from copy drop truncate")
	writingVerbs      = strings.Fields("table view schema into update delete copy truncate")
)

// writtenName returns the last part of the name that a statement writes to, or "" if that is not plain.
func writtenName(tokens []sql.Token, script string) string {
	word := func(i int) string { return ident.Lower(tokens[i].Span.In(script)) }
	i, writes := 0, false
	for ; i < len(tokens) && slices.Contains(beforeWrittenName, word(i)); i++ {
		writes = writes || slices.Contains(writingVerbs, word(i))
	}
	for i+2 < len(tokens) && tokens[i+1].Word == "." {
		i += 2
	}
	if !writes || i == len(tokens) || tokens[i].Kind != sql.Word && tokens[i].Kind != sql.QuotedName {
		return ""
	}
	return ident.Lower(tokens[i].Ident(script).Text)
}

// matching returns the digests of the files that some patterns match.
func (d *seedData) matching(patterns ...string) string {
	var digests strings.Builder
	for _, file := range d.Glob(patterns) {
		if name := path.Clean(file.Path); d.counts(name) {
			digests.WriteString(d.content(name).String())
		}
	}
	return digests.String()
}

func (d *seedData) content(file string) artifacts.Digest {
	if _, known := d.files[file]; !known {
		d.files[file] = d.contentDigest(file)
	}
	return d.files[file]
}

// contentDigest takes no account of a text's line ends or encoding. A file that cannot be read has that of no bytes.
func (p *Project) contentDigest(file string) (digest artifacts.Digest) {
	if !ident.EqualFold(path.Ext(file), ".parquet") {
		if text, problems := p.ReadUpTo(file, workspace.MaxSeedSize); problems == nil {
			return digestOfAll(strings.TrimSuffix(text.Text, "\n"))
		}
	}
	hasher := blake3.New()
	if raw, err := os.Open(p.Abs(file)); err == nil {
		_, _ = io.Copy(hasher, raw)
		_ = raw.Close() // it was only read
	}
	hasher.Sum(digest[:0])
	return digest
}

func digestOfAll(parts ...string) artifacts.Digest {
	return artifacts.DigestOf(artifacts.CodeFunc(func(c *artifacts.Codec) { c.Strings(&parts) }))
}
