package config

import (
	"maps"
	"slices"

	"rocky/artifacts/diag"
)

// Load is the type of a pipeline that takes files into tables.
const Load = "load"

// Loading holds the settings of a load pipeline, as they were written.
type Loading struct {
	SourceDir string         `toml:"source_dir"`
	Format    string         `toml:"format"`
	Options   map[string]any `toml:"options"`
	Contract  any            `toml:"contract"`
}

// LoadSettings is what a load pipeline says of its files.
type LoadSettings struct {
	Source, Format   string
	Create, Truncate bool
	// Delimiter is empty unless the pipeline names one.
	Delimiter string
}

// LoadSettings checks a load pipeline for running, and refuses each setting that would have no effect.
func (p *Project) LoadSettings(pipeline *Pipeline) (s LoadSettings, problems diag.List) {
	report := func(code diag.Code, format string, key ...string) {
		at := p.Locate(append([]string{"pipeline", pipeline.name}, key...)...)
		problems = append(problems, diag.New(code, at, format, key[len(key)-1]))
	}
	s.Create, s.Source, s.Format = true, pipeline.SourceDir, pipeline.Format
	if s.Source == "" {
		report(diag.BadConfig, "a load pipeline needs %q", "source_dir")
	}
	if pipeline.Target.Schema == "" {
		report(diag.BadConfig, "the target of a load pipeline needs %q", "target", "schema")
	}
	if pipeline.Contract != nil {
		report(diag.Unsupported, "%q in a load pipeline is not supported yet", "contract")
	}
	if pipeline.Checks != nil {
		report(diag.Unsupported, "%q in a load pipeline is not supported yet", "checks")
	}
	options := pipeline.Options
	for _, key := range slices.Sorted(maps.Keys(options)) {
		var valid bool
		switch value := options[key]; key {
		case "create_table":
			s.Create, valid = value.(bool)
		case "truncate_first":
			s.Truncate, valid = value.(bool)
		case "csv_delimiter":
			s.Delimiter, valid = value.(string)
		case "batch_size": // a file is one statement, whatever its size
			_, valid = value.(int64)
		case "csv_has_header":
			if _, valid = value.(bool); value == false {
				report(diag.Unsupported, "%s = false is not supported yet", "options", key)
			}
		}
		if !valid {
			report(diag.BadConfig, "%q is no option of a load pipeline, or has a value of the wrong type", "options", key)
		}
	}
	return s, problems
}
