// Package pgerr holds the errors that a client is told, each with its SQLSTATE.
//
// DuckLake ignores the code. It retries a commit if the text holds "primary key", "unique", "conflict" or
// "concurrent", so those words belong only in errors that a retry can cure.
package pgerr

import (
	"errors"
	"fmt"
)

// Code is a SQLSTATE.
type Code string

// The codes, under PostgreSQL's names.
const (
	ProtocolViolation     Code = "08P01"
	FeatureNotSupported   Code = "0A000"
	CardinalityViolation  Code = "21000"
	DataException         Code = "22000"
	InvalidText           Code = "22P02"
	BadCopyFormat         Code = "22P04"
	NotNullViolation      Code = "23502"
	UniqueViolation       Code = "23505"
	ReadOnlyTransaction   Code = "25006"
	InFailedTransaction   Code = "25P02"
	InvalidStatementName  Code = "26000"
	InvalidAuthorization  Code = "28000"
	InvalidPassword       Code = "28P01"
	DependentObjects      Code = "2BP01"
	InvalidSchemaName     Code = "3F000"
	SerializationFailure  Code = "40001"
	InsufficientPrivilege Code = "42501"
	SyntaxError           Code = "42601"
	DuplicateColumn       Code = "42701"
	AmbiguousColumn       Code = "42702"
	UndefinedColumn       Code = "42703"
	UndefinedObject       Code = "42704"
	DatatypeMismatch      Code = "42804"
	UndefinedTable        Code = "42P01"
	DuplicateSchema       Code = "42P06"
	DuplicateTable        Code = "42P07"
	TooManyConnections    Code = "53300"
	ProgramLimitExceeded  Code = "54000"
	QueryCanceled         Code = "57014"
	SystemError           Code = "58000"
)

// Error is a message with its code.
type Error struct {
	Code    Code
	Message string
}

func (e *Error) Error() string { return e.Message }

// New makes an error.
func New(code Code, format string, args ...any) error {
	return &Error{code, fmt.Sprintf(format, args...)}
}

// CodeOf returns an error's code, or [SystemError] if it has none.
func CodeOf(err error) Code {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	return SystemError
}

// Retryable reports whether a transaction failed only because another came first.
func Retryable(err error) bool {
	code := CodeOf(err)
	return code == SerializationFailure || code == UniqueViolation
}
