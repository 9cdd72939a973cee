// Package graphql answers read-only GraphQL queries about a compiled project and its runs. schema.graphql is the contract.
package graphql

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"reflect"
	"sync"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"

	"rocky/tools/api"
)

// The limits on a query.
const (
	maxTokens = 5_000
	maxDepth  = 20
	// maxCost counts the values in the answer, the lineage edges that were followed, and each hundred bytes of text.
	maxCost = 2_000_000
)

// Schema is in GraphQL's schema language.
//
//go:embed schema.graphql
var Schema string

var schema = sync.OnceValue(func() *ast.Schema {
	return gqlparser.MustLoadSchema(&ast.Source{Name: "schema.graphql", Input: Schema})
})

// Request is a query, as GraphQL clients send it.
type Request struct {
	Query         string         `json:"query"`
	OperationName string         `json:"operationName,omitempty"`
	Variables     map[string]any `json:"variables,omitempty"`
}

// Response has data, or else errors.
type Response struct {
	Data   json.RawMessage `json:"data,omitempty"`
	Errors []Error         `json:"errors,omitempty"`
}

// Error is why a query has no answer.
type Error struct {
	Message   string              `json:"message"`
	Locations []gqlerror.Location `json:"locations,omitempty"`
}

// Execute answers a query. It reads runs from the history of the project in options.
func Execute(ctx context.Context, view *api.View, options api.Options, request Request) *Response {
	data, err := execute(ctx, view, options, request)
	if err == nil {
		return &Response{Data: data}
	}
	list, isList := errors.AsType[gqlerror.List](err)
	if !isList {
		list = gqlerror.List{gqlerror.WrapIfUnwrapped(err)}
	}
	response := &Response{}
	for _, e := range list {
		message := e.Message
		if len(e.Path) > 0 {
			message = e.Path.String() + ": " + message
		}
		response.Errors = append(response.Errors, Error{message, e.Locations})
	}
	return response
}

func execute(ctx context.Context, view *api.View, options api.Options, request Request) ([]byte, error) {
	document, err := parser.ParseQueryWithTokenLimit(&ast.Source{Input: request.Query}, maxTokens)
	if err != nil {
		return nil, err
	}
	if problems := validator.ValidateWithRules(schema(), document, nil); len(problems) > 0 {
		return nil, problems
	}
	operation := document.Operations.ForName(request.OperationName)
	if operation == nil {
		return nil, errors.New("the document has no operation of that name; where it has several, name one in operationName")
	}
	variables, err := validator.VariableValues(schema(), operation, request.Variables)
	if err != nil {
		return nil, err
	}
	e := newExecutor(ctx, variables)
	err = e.object(reflect.ValueOf(newQuery(view, options, e.spend)), schema().Query.Name, operation.SelectionSet, 1)
	return e.out.Bytes(), err
}
