package lint

import (
	"fmt"
	"slices"
	"strings"

	"rocky/artifacts/diag"
	"rocky/parse/ast"
)

// Rewrite is another way to write what P001 reports.
type Rewrite struct {
	// Finding is where P001 points. Text takes the place of Node.
	Finding diag.Span
	Node    ast.Node
	Text    string
}

// PortableForms returns the rewrites that mean the same on a warehouse. DATE_FORMAT and FLATTEN have none,
// as their counterparts take other formats, or stand in other places.
func PortableForms(tree *ast.Tree, target Warehouse) (rewrites []Rewrite) {
	for call := range tree.All(ast.Call) {
		if node, text := portableCall(call, target); text != "" {
			rewrites = append(rewrites, Rewrite{call.First().Span(), node, text})
		}
	}
	for match := range tree.All(ast.Binary) {
		if match.Word() != "ILIKE" || match.Len() != 2 {
			continue
		}
		operator, left, right := operatorSpan(tree, match), match.First(), match.Last()
		format := "LOWER(%s) LIKE LOWER(%s)"
		if match.Has(ast.Not) {
			format = "LOWER(%s) NOT LIKE LOWER(%s)"
		}
		rewrites = append(rewrites, Rewrite{operator, match, fmt.Sprintf(inCaseOf(operator.In(tree.Source), format), left.Text(), right.Text())})
	}
	return rewrites
}

func portableCall(call ast.Node, target Warehouse) (replaced ast.Node, text string) {
	name, args := call.First(), slices.Collect(call.First().Next().Onward())
	write := func(format string, parts ...any) string { return fmt.Sprintf(inCaseOf(name.Text(), format), parts...) }
	switch function := strings.ToUpper(name.Text()); {
	case function == "NVL" || function == "IFNULL":
		return name, write("COALESCE")
	case function == "LEN":
		return name, write("LENGTH")
	case function == "ARRAY_SIZE" && target == Databricks:
		return name, write("SIZE")
	case function == "ARRAY_SIZE":
		return name, write("ARRAY_LENGTH")
	case function == "TO_VARCHAR" && len(args) == 1:
		return call, write("CAST(%s AS STRING)", args[0].Text())
	case function == "CHARINDEX" && len(args) == 2:
		return call, write("INSTR(%s, %s)", args[1].Text(), args[0].Text())
	case function == "DATEADD" && len(args) == 3:
		amount := args[1].Text()
		if args[1].Kind() != ast.Number || amount[0] == '-' {
			amount = "(" + amount + ")"
		}
		return call, write("DATE_ADD(%s, INTERVAL %s %s)", args[2].Text(), amount, strings.Trim(args[0].Text(), "'"))
	case function == "DATE_ADD" && len(args) == 2 && args[1].Word() != "" && args[1].Kind() == ast.Interval && args[1].First().Kind() != ast.String:
		return call, write("DATEADD(%s, %s, %s)", inCaseOf(name.Text(), args[1].Word()), args[1].First().Unwrap().Text(), args[0].Text())
	}
	return call, ""
}

// inCaseOf returns some words in lower case, if that is how the author wrote another.
func inCaseOf(written, words string) string {
	if written == strings.ToLower(written) {
		return strings.ToLower(words)
	}
	return words
}
