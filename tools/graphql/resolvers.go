package graphql

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"rocky/tools/api"
)

// query is the root of one request. It loads each model and the history at most once.
type query struct {
	view    *api.View
	options api.Options
	spend   func(cost int) error
	loaded  map[string]*model
	// history holds the last historyLimit runs, or all that there are.
	history      []api.PastRun
	historyLimit int
}

func newQuery(view *api.View, options api.Options, spend func(int) error) *query {
	return &query{view: view, options: options, spend: spend, loaded: map[string]*model{}}
}

var errNegative = errors.New("first and offset cannot be negative")

func (q *query) Models(include, exclude []string, first *int, offset int) ([]*model, error) {
	names, err := q.view.Select(api.Selection{Select: include, Exclude: exclude})
	if first == nil {
		first = new(len(names))
	}
	if *first < 0 || offset < 0 {
		return nil, errNegative
	}
	if err == nil {
		err = q.spend(q.view.Count() / 10)
	}
	names = names[min(offset, len(names)):]
	return q.named(names[:min(*first, len(names))]), err
}

func (q *query) named(names []string) (models []*model) {
	for _, name := range names {
		if m := q.Model(name); m != nil {
			models = append(models, m)
		}
	}
	return models
}

func (q *query) Model(name string) *model {
	m, known := q.loaded[name]
	if !known {
		if page, err := q.view.Model(name); err == nil {
			m = &model{page, q}
		} else {
			_ = q.spend(q.view.Count() / 10) // the search is paid for with the next value
		}
		q.loaded[name] = m
	}
	return m
}

func (q *query) Exposures() []api.Exposure     { return q.view.Exposures() }
func (q *query) Diagnostics() []api.Diagnostic { return q.view.Diagnostics() }

func (q *query) Runs(first int) (runs []run, err error) {
	if first < 0 {
		return nil, errNegative
	}
	if first > q.historyLimit {
		history, err := api.LastRuns(q.options, first)
		if err != nil {
			return nil, err
		}
		q.history, q.historyLimit = history.Runs, first
		for i := range q.history {
			err = q.spend(len(q.history[i].Models))
		}
		if err != nil {
			return nil, err
		}
	}
	for i := range q.history[:min(first, len(q.history))] {
		runs = append(runs, run{&q.history[i], q})
	}
	return runs, nil
}

func (q *query) Run(id string) (*run, error) {
	past, err := api.FindRun(q.options, id)
	if _, missing := errors.AsType[api.NotFound](err); missing {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return &run{past, q}, q.spend(len(past.Models))
}

type model struct {
	*api.ModelPage
	root *query
}

type tag struct{ Key, Value string }

func (m *model) Tags() (tags []tag) {
	for _, key := range slices.Sorted(maps.Keys(m.ModelPage.Tags)) {
		tags = append(tags, tag{key, m.ModelPage.Tags[key]})
	}
	return tags
}

func (m *model) Columns() (columns []column) {
	for i := range m.ModelPage.Columns {
		columns = append(columns, column{&m.ModelPage.Columns[i], m})
	}
	return columns
}

func (m *model) Column(name string) *column {
	if i := slices.IndexFunc(m.ModelPage.Columns, func(c api.DocumentedColumn) bool { return strings.EqualFold(c.Name, name) }); i >= 0 {
		return &column{&m.ModelPage.Columns[i], m}
	}
	return nil
}

func (m *model) Parents() []*model  { return m.root.named(slices.Concat(m.Upstream, m.Sources)) }
func (m *model) Children() []*model { return m.root.named(m.Downstream) }

func (m *model) Exposures() []api.Exposure {
	return slices.DeleteFunc(m.root.Exposures(), func(e api.Exposure) bool { return !slices.Contains(m.ModelPage.Exposures, e.Name) })
}

func (m *model) Executions(first int) (executions []execution, err error) {
	runs, err := m.root.Runs(first)
	for i := 0; i < len(runs) && err == nil; i++ {
		if at := slices.IndexFunc(runs[i].Models, func(past api.PastModel) bool { return past.Name == m.Name }); at >= 0 {
			executions = append(executions, execution{&runs[i].Models[at], &runs[i]})
		}
		err = m.root.spend(len(runs[i].Models) / 1000)
	}
	return executions, err
}

type column struct {
	*api.DocumentedColumn
	Model *model
}

func (c *column) Tests() []api.DeclaredTest {
	return slices.DeleteFunc(slices.Clone(c.Model.Tests), func(t api.DeclaredTest) bool {
		return !slices.ContainsFunc(t.Columns, func(name string) bool { return strings.EqualFold(name, c.Name) })
	})
}

type lineage struct {
	Edges      []api.ColumnEdge
	Conditions []api.Condition
	Partial    bool
	Exposures  []string
}

func (c *column) Lineage(direction string) (*lineage, error) {
	root := c.Model.root
	traced, err := root.view.Lineage(api.LineageRequest{Target: c.Model.Name, Column: c.Name, Direction: api.Direction(strings.ToLower(direction))})
	if err != nil {
		return nil, err
	}
	const perEdge = 10 // following one loads a model's edges
	return &lineage{traced.Trace, traced.Conditions, traced.Partial, traced.Exposures}, root.spend(perEdge * (1 + len(traced.Trace) + len(traced.Conditions) + len(traced.Consumers)))
}

type run struct {
	*api.PastRun
	root *query
}

func (r *run) Executions() (executions []execution) {
	for i := range r.Models {
		executions = append(executions, execution{&r.Models[i], r})
	}
	return executions
}

type execution struct {
	*api.PastModel
	Run *run
}

func (e *execution) Model() *model { return e.Run.root.Model(e.Name) }
