package state

import "slices"

const sourcesBucket = "sources"

type seenSources struct {
	Format   int      `json:"format"`
	Pipeline string   `json:"pipeline"`
	Schemas  []string `json:"schemas"`
}

// NewSources returns the schemas that a pipeline did not have when it was last asked, and none the first time.
func (s Store) NewSources(pipeline string, schemas []string) (added []string, err error) {
	all, _ := list[seenSources](s, sourcesBucket) // a damaged store starts again
	if i := slices.IndexFunc(all, func(s seenSources) bool { return s.Pipeline == pipeline }); i >= 0 {
		added = slices.DeleteFunc(slices.Clone(schemas), func(schema string) bool { return slices.Contains(all[i].Schemas, schema) })
	}
	return added, s.put(sourcesBucket, pipeline, seenSources{FormatVersion, pipeline, schemas})
}
