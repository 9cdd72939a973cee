package cli

import (
	"github.com/spf13/cobra"

	"rocky/tools/api"
)

func (a *app) listCommand() *cobra.Command {
	cmd := a.listModelsCommand("list [selector...]")
	cmd.Short, cmd.GroupID, cmd.Aliases = "List the models, or what else the project holds", everyday, []string{"ls"}
	cmd.Example = "  rocky list --select +revenue_summary\n  rocky list --select \"tag:finance,path:models/marts\" --exclude \"tmp_*\"\n  rocky list consumers raw_orders"
	cmd.AddCommand(
		a.listModelsCommand("models [selector...]"),
		a.listNeighboursCommand("deps", "List what a model reads", a.listDependencies),
		a.listNeighboursCommand("consumers", "List the models that read a model or a source", a.listConsumers),
		listConfigCommand(a, "pipelines", "List the pipelines", api.ListPipelines, a.printPipelines),
		listConfigCommand(a, "adapters", "List the adapters", api.ListAdapters, a.printAdapters),
		listConfigCommand(a, "exposures", "List the dashboards and other readers of the models", api.ListExposures, a.printExposures),
		listConfigCommand(a, "sources", "List the sources of the replication pipelines", api.ListSources, a.printSources),
	)
	return cmd
}

// showListing prints a listing, and fails if mistakes in the project may have left it incomplete.
func (a *app) showListing(cmd *cobra.Command, document any, findings api.Findings, text func()) error {
	a.failIf(len(findings.Diagnostics) > 0)
	a.report(true, findings.Diagnostics)
	return a.show(cmd, document, text)
}

func (a *app) listModelsCommand(use string) *cobra.Command {
	var selection api.Selection
	cmd := &cobra.Command{
		Use:   use,
		Short: "List the models",
		RunE: func(cmd *cobra.Command, _ []string) error {
			list, err := api.ListModels(cmd.Context(), a.options, selection)
			if err != nil {
				return err
			}
			return a.showListing(cmd, list, list.Findings, func() {
				var rows [][]string
				for _, m := range list.Models {
					contract := "-"
					if m.HasContract {
						contract = "yes"
					}
					rows = append(rows, []string{m.Name, m.Target, m.Strategy, contract, orDash(m.DependsOn...)})
				}
				a.table([]string{"NAME", "TARGET", "STRATEGY", "CONTRACT", "DEPENDS ON"}, rows)
			})
		},
	}
	a.selectionFlags(cmd, &selection)
	a.projectFlags(cmd)
	return cmd
}

func (a *app) listNeighboursCommand(name, short string, run func(*cobra.Command, []string) error) *cobra.Command {
	cmd := &cobra.Command{Use: name + " <model>", Short: short, Args: cobra.ExactArgs(1), ValidArgsFunction: a.completeModels, RunE: run}
	a.projectFlags(cmd)
	return cmd
}

func (a *app) listDependencies(cmd *cobra.Command, args []string) error {
	list, err := api.ListDependencies(cmd.Context(), a.options, args[0])
	if err != nil {
		return err
	}
	return a.showListing(cmd, list, list.Findings, func() {
		names := list.DependsOn
		for _, source := range list.Sources {
			names = append(names, source+" (source)")
		}
		a.printNames(names, list.Model+" reads nothing")
	})
}

func (a *app) listConsumers(cmd *cobra.Command, args []string) error {
	list, err := api.ListConsumers(cmd.Context(), a.options, args[0])
	if err != nil {
		return err
	}
	return a.showListing(cmd, list, list.Findings, func() { a.printNames(list.Consumers, "No model reads "+list.Model) })
}

func (a *app) printNames(names []string, none string) {
	if len(names) == 0 {
		names = []string{none}
	}
	for _, name := range names {
		a.printf("%s\n", printable(name))
	}
}

func listConfigCommand[T any](a *app, name, short string, list func(api.Options) (*T, error), text func(*T)) *cobra.Command {
	return &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
		document, err := list(a.options)
		if err != nil {
			return err
		}
		return a.show(cmd, document, func() { text(document) })
	}}
}

func (a *app) printPipelines(list *api.PipelineList) {
	var rows [][]string
	for _, p := range list.Pipelines {
		rows = append(rows, []string{p.Name, p.Type, p.TargetAdapter, orDash(p.SourceAdapter), orDash(p.DependsOn...)})
	}
	a.table([]string{"NAME", "TYPE", "TARGET", "SOURCE", "DEPENDS ON"}, rows)
}

func (a *app) printAdapters(list *api.AdapterList) {
	var rows [][]string
	for _, adapter := range list.Adapters {
		rows = append(rows, []string{adapter.Name, adapter.Type, orDash(adapter.Host), orDash(adapter.Path)})
	}
	a.table([]string{"NAME", "TYPE", "HOST", "PATH"}, rows)
}

func (a *app) printSources(list *api.SourceList) {
	var rows [][]string
	for _, s := range list.Sources {
		rows = append(rows, []string{s.Pipeline, s.Adapter, orDash(s.Catalog), orDash(s.SchemaPrefix), orDash(s.DiscoveryAdapter), orDash(s.Components...)})
	}
	a.table([]string{"PIPELINE", "ADAPTER", "CATALOG", "PREFIX", "DISCOVERY", "COMPONENTS"}, rows)
}

func (a *app) printExposures(list *api.ExposureList) {
	var rows [][]string
	for _, e := range list.Exposures {
		rows = append(rows, []string{e.Name, orDash(e.Type), orDash(e.Owner), orDash(e.DependsOn...), orDash(e.URL)})
	}
	a.table([]string{"NAME", "TYPE", "OWNER", "DEPENDS ON", "URL"}, rows)
}
