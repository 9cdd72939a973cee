package jinja

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"
)

// Duration is Python's timedelta, in microseconds.
type Duration int64

const (
	second Duration = 1e6
	day             = 86400 * second
)

func (d Duration) days() int { return integers("//", int(d), int(day)) }

func (d Duration) String() string {
	rest := d - Duration(d.days())*day
	text := strings.TrimPrefix(Time{At: time.UnixMicro(int64(rest)).UTC()}.String()[len("1970-01-01 "):], "0")
	switch d.days() {
	case 0:
		return text
	case 1, -1:
		return fmt.Sprintf("%d day, %s", d.days(), text)
	}
	return fmt.Sprintf("%d days, %s", d.days(), text)
}

// Attr implements [Object].
func (d Duration) Attr(name string) (any, bool) {
	v, found := map[string]any{
		"days": d.days(), "seconds": int((d - Duration(d.days())*day) / second),
		"total_seconds": Fn(func(Args) any { return float64(d) / float64(second) }),
	}[name]
	return v, found
}

// Operate implements [Operand].
func (d Duration) Operate(operator string, other any, swapped bool) (any, bool) {
	if e, ok := other.(Duration); ok && operator != "*" {
		switch operator {
		case "<=>":
			return cmp.Compare(d, e), true
		case "/", "//":
			return Binary(operator, int(d), int(e)), true
		}
		return Duration(integers(operator, int(d), int(e))), true
	}
	x, ok := asFloat(other)
	if !ok || operator != "*" && (operator != "/" || swapped) {
		return nil, false
	}
	return Duration(math.RoundToEven(floats(operator, float64(d), x))), true
}

func timedelta(a Args) any {
	total := 0.0
	for i, name := range strings.Fields("days seconds microseconds milliseconds minutes hours weeks") {
		x, ok := asFloat(Plain(a.Get(i, name, 0)))
		if !ok {
			Fail("timedelta's %s must be a number", name)
		}
		total += x * float64([]Duration{day, second, 1, 1000, 60 * second, 3600 * second, 7 * day}[i])
	}
	return Duration(math.RoundToEven(total))
}
