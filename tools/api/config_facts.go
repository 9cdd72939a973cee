package api

import (
	"cmp"

	"rocky/artifacts"
)

// ConfigFacts is what a server tells of rocky.toml.
type ConfigFacts struct {
	// Hash is that of its text.
	Hash, StateBackend string
}

// DescribeConfig reads rocky.toml alone.
func DescribeConfig(options Options) (facts ConfigFacts, err error) {
	project, err := readConfig(options)
	if err != nil {
		return facts, err
	}
	return ConfigFacts{artifacts.Sum([]byte(project.Text())).String(), cmp.Or(project.State.Backend, "local")}, nil
}
