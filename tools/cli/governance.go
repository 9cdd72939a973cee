package cli

import (
	"errors"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"rocky/parse/config"
	"rocky/tools/api"
)

// governanceCommands returns those of the scheduler, the policy and the ledger.
func (a *app) governanceCommands() []*cobra.Command {
	return []*cobra.Command{a.tickCommand(), a.policyCommand(), a.reviewCommand(), a.auditCommand(), a.briefCommand(), a.productCommand()}
}

// principalFlag keeps its value in the environment, so that jobs and hooks act as the same principal.
type principalFlag struct{}

func (principalFlag) String() string { return os.Getenv(api.PrincipalVariable) }
func (principalFlag) Type() string   { return "string" }

func (principalFlag) Set(name string) error {
	if config.Principal(name) == config.Human && config.Principal(os.Getenv(api.PrincipalVariable)) == config.Agent {
		return errors.New(api.PrincipalVariable + " is agent, and a flag cannot lift that")
	}
	if err := config.Choose("the principal", config.Principal(name), config.Principals); err != nil {
		return err
	}
	return os.Setenv(api.PrincipalVariable, name)
}

// showing makes a command's body of an operation, and of the text for its document.
func showing[T any](a *app, operation func(*cobra.Command, []string) (*T, error), text func(*T)) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		document, err := operation(cmd, args)
		if err != nil {
			return err
		}
		return a.show(cmd, document, func() { text(document) })
	}
}

// tableOf prints a row for each item, or says that there are none.
func tableOf[T any](a *app, items []T, ifNone, header string, row func(T) []string) {
	if len(items) == 0 {
		a.printf("%s\n", ifNone)
		return
	}
	rows := make([][]string, len(items))
	for i, item := range items {
		rows[i] = row(item)
	}
	a.table(strings.Split(header, "|"), rows)
}

// showHelp makes a group of commands runnable, without which a misspelt one would exit with 0.
func showHelp(cmd *cobra.Command, _ []string) error { return cmd.Help() }

func (a *app) policyCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "policy", Short: "Check and test the rules for who may write what, or freeze writes", GroupID: more, Args: cobra.NoArgs, RunE: showHelp}
	cmd.AddCommand(a.policyCheckCommand(), &cobra.Command{
		Use: "test", Short: "Put each of [[policy.tests]] to the rules", Args: cobra.NoArgs,
		RunE: showing(a, func(*cobra.Command, []string) (*api.PolicyTests, error) {
			result, err := api.TestPolicy(a.options)
			a.failIf(err == nil && result.Failed > 0)
			return result, err
		}, a.printPolicyTests),
	}, a.freezeCommand("freeze", "Deny writes until they are unfrozen", false), a.freezeCommand("unfreeze", "Lift the freeze with the same principal and scope", true))
	return cmd
}

func (a *app) policyCheckCommand() *cobra.Command {
	var principal, capability, model string
	cmd := &cobra.Command{
		Use: "check", Short: "Say what the policy decides for one model, and why", Args: cobra.NoArgs,
		Example: "  rocky policy check --principal agent --capability schema_change.additive --model orders",
		RunE: showing(a, func(cmd *cobra.Command, _ []string) (*api.PolicyCheck, error) {
			return api.CheckPolicy(cmd.Context(), a.options, config.Principal(principal), config.Capability(capability), model)
		}, func(c *api.PolicyCheck) {
			a.printf("%s / %s / %s: %s\n  %s\n", c.Principal, c.Capability, printable(c.Model), c.Effect, printable(c.Reason))
		}),
	}
	cmd.Flags().StringVar(&principal, "principal", string(config.Agent), "`who` would act: human or agent")
	cmd.Flags().StringVar(&capability, "capability", string(config.MayApply), "`what` they would do")
	cmd.Flags().StringVar(&model, "model", "", "the `name` of the model")
	must(cmd.MarkFlagRequired("model"))
	a.projectFlags(cmd)
	return cmd
}

func (a *app) printPolicyTests(result *api.PolicyTests) {
	for _, test := range result.Results {
		if test.Passed {
			a.printf("pass  %s\n", printable(test.Name))
		} else {
			a.printf("FAIL  %s\n      expected %s, got %s: %s\n", printable(test.Name), test.Expected, test.Actual, test.Reason)
		}
	}
	a.printf("%d passed, %d failed\n", result.Passed, result.Failed)
}

func (a *app) freezeCommand(use, short string, lift bool) *cobra.Command {
	var request api.FreezeRequest
	cmd := &cobra.Command{
		Use: use, Short: short, Args: cobra.NoArgs, Example: "  rocky policy " + use + " --principal agent --scope 'model=fct_*'",
		RunE: showing(a, func(*cobra.Command, []string) (*api.Frozen, error) { return api.Freeze(a.options, request, lift) }, func(result *api.Frozen) {
			for _, entry := range result.Entries {
				a.printf("%s for %ss: %s\n", entry.Kind, entry.Principal, printable(result.Scope))
			}
		}),
	}
	cmd.Flags().StringVar((*string)(&request.Principal), "principal", "", "`whose` writes: human or agent (default: both)")
	cmd.Flags().StringVar(&request.Scope, "scope", "", "the `models`: model=PATTERN, layer=NAME, classification=NAME or tag=KEY=VALUE (default: any)")
	cmd.Flags().StringVar(&request.Reason, "reason", "", "a `note` for the ledger, and for whoever is denied")
	return cmd
}

func (a *app) productCommand() *cobra.Command {
	list := func(products ...api.ProductStatus) {
		tableOf(a, products, "products/ has no specs.", "PRODUCT|MODEL|PROBLEMS|DIGEST", func(p api.ProductStatus) []string {
			if p.Error != "" {
				p.Problems = []string{p.Error}
			}
			return []string{p.Product, orDash(p.Model), orDash(p.Problems...), p.Digest}
		})
	}
	cmd := &cobra.Command{Use: "product", Short: "Read the specs under products/", GroupID: more, Args: cobra.NoArgs, RunE: showHelp}
	cmd.AddCommand(&cobra.Command{
		Use: "list", Short: "List them, with what their models lack", Args: cobra.NoArgs,
		RunE: showing(a, func(cmd *cobra.Command, _ []string) (*api.ProductList, error) {
			return api.ListProducts(cmd.Context(), a.options)
		},
			func(all *api.ProductList) { list(all.Products...) }),
	}, &cobra.Command{
		Use: "status NAME", Short: "Show one", Args: cobra.ExactArgs(1),
		RunE: showing(a, func(cmd *cobra.Command, args []string) (*api.ProductStatus, error) {
			return api.ShowProduct(cmd.Context(), a.options, args[0])
		}, func(status *api.ProductStatus) { list(*status) }),
	})
	for _, sub := range cmd.Commands() {
		a.projectFlags(sub)
	}
	return cmd
}

func countOrDash(count *int) string {
	if count == nil {
		return "-"
	}
	return strconv.Itoa(*count)
}
