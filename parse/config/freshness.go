package config

import (
	"strings"
	"time"

	"rocky/artifacts"
	"rocky/artifacts/diag"
)

// Freshness is how old the latest row of a model or a source may be.
type Freshness struct {
	// WarnAfter and ErrorAfter are times, such as "12 hours".
	WarnAfter  Lookback `toml:"warn_after"  json:"warn_after,omitempty"`
	ErrorAfter Lookback `toml:"error_after" json:"error_after,omitempty"`
	// TimeColumn may be an expression. Without one, the age is that of the last build, or of the newest file.
	TimeColumn string `toml:"time_column" json:"time_column,omitempty"`
	Filter     string `toml:"filter"      json:"filter,omitempty"`

	// MaxLagSeconds is one limit, and Severity says which of the two it is. Where neither is set it becomes the earlier of them.
	MaxLagSeconds      int    `toml:"max_lag_seconds"      json:"max_lag_seconds"`
	ExpectedLagSeconds int    `toml:"expected_lag_seconds" json:"-"` // another spelling of the same
	Severity           string `toml:"severity"             json:"severity,omitempty"`
}

// Code implements [artifacts.Value].
func (f *Freshness) Code(c *artifacts.Codec) {
	artifacts.Int(c, &f.MaxLagSeconds)
	for _, text := range []*string{(*string)(&f.WarnAfter), (*string)(&f.ErrorAfter), &f.TimeColumn, &f.Filter, &f.Severity} {
		c.String(text)
	}
}

// Limits returns the ages past which to warn and to fail. One that is not set is 0.
func (f *Freshness) Limits() (warn, fail time.Duration) {
	lag := time.Duration(f.MaxLagSeconds) * time.Second
	switch {
	case f.WarnAfter != "" || f.ErrorAfter != "":
		return f.WarnAfter.duration(), f.ErrorAfter.duration()
	case f.Severity == "error":
		return 0, lag
	}
	return lag, 0
}

// duration is 0 for what is not a fixed length of time.
func (l Lookback) duration() time.Duration {
	count, unit, _ := l.Split()
	return time.Duration(count) * map[string]time.Duration{"second": time.Second, "minute": time.Minute, "hour": time.Hour, "day": 24 * time.Hour, "week": 7 * 24 * time.Hour}[unit]
}

// IsTimeExpression reports whether a time_column is SQL. Any other is a column's name, which may have spaces in it.
func IsTimeExpression(timeColumn string) bool { return strings.ContainsAny(timeColumn, `(:"`) }

func (f *Freshness) check(d Document, table ...string) diag.List {
	if f == nil {
		return nil
	}
	key := append(table, "freshness")
	f.MaxLagSeconds = max(f.MaxLagSeconds, f.ExpectedLagSeconds)
	switch warn, fail := f.Limits(); {
	case f.WarnAfter != "" && warn <= 0, f.ErrorAfter != "" && fail <= 0:
		return diag.List{d.problem(key, `an age is a number of seconds, minutes, hours, days or weeks, such as "12 hours"`)}
	case f.WarnAfter+f.ErrorAfter != "" && (f.MaxLagSeconds != 0 || f.Severity != ""):
		return diag.List{d.problem(key, "freshness takes warn_after and error_after, or else max_lag_seconds and severity")}
	case max(warn, fail) <= 0:
		return diag.List{d.problem(key, "freshness needs warn_after, error_after, or a max_lag_seconds above 0")}
	case fail > 0 && warn > fail:
		return diag.List{d.problem(key, "warn_after is later than error_after")}
	case warn > 0:
		f.MaxLagSeconds = int(warn.Seconds())
	default:
		f.MaxLagSeconds = int(fail.Seconds())
	}
	return d.oneOf(f.Severity, append(key, "severity"), "error", "warning")
}
