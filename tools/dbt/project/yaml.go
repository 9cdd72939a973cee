package project

import (
	"errors"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"rocky/tools/dbt/jinja"
)

// maxYAMLValues bounds what aliases can make of a small text.
const maxYAMLValues = 2_000_000

// ParseYAML reads a text as dbt does: in YAML 1.1, where yes is true, and the last of two equal keys wins.
func ParseYAML(text string) (value any, err error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil || len(document.Content) == 0 {
		return nil, err
	}
	count := 0
	var convert func(n *yaml.Node, depth int) any
	convert = func(n *yaml.Node, depth int) any {
		if count++; count > maxYAMLValues || depth > jinja.MaxDepth {
			jinja.Fail("the YAML is too large or too deep")
		}
		switch n.Kind {
		case yaml.AliasNode:
			return convert(n.Alias, depth+1)
		case yaml.ScalarNode:
			return scalar(n)
		}
		items := make([]any, len(n.Content))
		for i, item := range n.Content {
			items[i] = convert(item, depth+1)
		}
		if n.Kind == yaml.SequenceNode {
			return jinja.ListOf(items...)
		}
		return merged(jinja.DictOf(items...))
	}
	err = new(jinja.Run).Try(func() { value = convert(document.Content[0], 0) })
	return value, err
}

// merged applies the << key.
func merged(own *jinja.Dict) *jinja.Dict {
	for _, base := range own.Dicts("<<") {
		own = base.Copy().Merge(own)
	}
	own.Delete("<<")
	return own
}

func scalar(n *yaml.Node) any {
	if n.Style != 0 {
		return n.Value
	}
	switch n.Value {
	case "yes", "Yes", "YES", "on", "On", "ON":
		return true
	case "no", "No", "NO", "off", "Off", "OFF":
		return false
	}
	switch n.ShortTag() {
	case "!!null":
		return nil
	case "!!bool":
		return strings.EqualFold(n.Value, "true")
	case "!!int":
		if whole, err := strconv.ParseInt(n.Value, 0, 64); err == nil {
			return int(whole)
		}
	case "!!float":
		if x, err := strconv.ParseFloat(n.Value, 64); err == nil && strings.Contains(n.Value, ".") {
			return x
		}
	case "!!timestamp":
		if t, ok := jinja.ParseTime(n.Value); ok {
			return t
		}
	}
	return n.Value
}

func parseMapping(text string) (*jinja.Dict, error) {
	value, err := ParseYAML(text)
	mapping, ok := value.(*jinja.Dict)
	if err == nil && value != nil && !ok {
		err = errors.New("the YAML is not a mapping")
	}
	return mapping, err
}
