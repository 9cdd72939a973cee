package jinja

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Time is Python's date or datetime. One that has no zone is held in UTC.
type Time struct {
	At            time.Time
	IsDate, Zoned bool
}

// ParseTime reads a date or a time in ISO's form.
func ParseTime(text string) (Time, bool) {
	if at, err := time.Parse(time.DateOnly, text); err == nil {
		return Time{At: at, IsDate: true}, true
	}
	for _, clock := range []string{"15:04:05", "15:04"} {
		for _, zone := range []string{"", "Z07:00", "Z07", "Z0700"} {
			if at, err := time.Parse("2006-01-02 "+clock+zone, strings.Replace(text, "T", " ", 1)); err == nil {
				return Time{At: at, Zoned: zone != ""}, true
			}
		}
	}
	return Time{}, false
}

func (t Time) String() string { return t.iso(" ") }

func (t Time) iso(separator string) string {
	if t.IsDate {
		return t.At.Format(time.DateOnly)
	}
	clock := time.TimeOnly
	if t.At.Nanosecond() >= 1000 {
		clock += ".000000"
	}
	if t.Zoned {
		clock += "-07:00"
	}
	return t.At.Format(time.DateOnly) + separator + t.At.Format(clock)
}

func (t Time) fields() []int {
	return []int{t.At.Year(), int(t.At.Month()), t.At.Day(), t.At.Hour(), t.At.Minute(), t.At.Second(), t.At.Nanosecond() / 1000}
}

func fieldNames() []string { return strings.Fields("year month day hour minute second microsecond") }

// with returns the time with the fields that the arguments give.
func (t Time) with(a Args) Time {
	f, place := t.fields(), t.At.Location()
	for i, name := range fieldNames() {
		f[i] = a.Int(i, name, f[i])
	}
	if given := a.Get(len(f), "tzinfo", Undefined{}); !isUndefined(given) {
		if place, t.Zoned = time.UTC, given != nil; t.Zoned {
			place = placeOf(given)
		}
	}
	if t.At = time.Date(f[0], time.Month(f[1]), f[2], f[3], f[4], f[5], f[6]*1000, place); !slices.Equal(t.fields()[:3], f[:3]) {
		Fail("%d-%d-%d %d:%d:%d is not a time", f[0], f[1], f[2], f[3], f[4], f[5])
	}
	return t
}

func (t Time) date() Time {
	return Time{At: time.Date(t.At.Year(), t.At.Month(), t.At.Day(), 0, 0, 0, 0, time.UTC), IsDate: true}
}

// Attr implements [Object].
func (t Time) Attr(name string) (any, bool) {
	if i := slices.Index(fieldNames(), name); i >= 0 {
		return t.fields()[i], i < 3 || !t.IsDate
	}
	weekday := (int(t.At.Weekday()) + 6) % 7
	method, found := map[string]Fn{
		"strftime":   func(a Args) any { return t.strftime(a.Str(0, "format")) },
		"isoformat":  func(a Args) any { return t.iso(Str(a.Get(0, "sep", "T"))) },
		"replace":    func(a Args) any { return t.with(a) },
		"date":       func(Args) any { return t.date() },
		"weekday":    func(Args) any { return weekday },
		"isoweekday": func(Args) any { return weekday + 1 },
		"timestamp":  func(Args) any { return float64(t.At.UnixMicro()) / 1e6 },
		"astimezone": func(a Args) any { return Time{At: t.At.In(placeOf(a.Get(0, "tz", nil))), Zoned: true} },
		"isocalendar": func(Args) any {
			year, week := t.At.ISOWeek()
			return Tuple{year, week, weekday + 1}
		},
	}[name]
	return method, found
}

// Operate implements [Operand].
func (t Time) Operate(operator string, other any, swapped bool) (any, bool) {
	switch other := other.(type) {
	case Time:
		if operator == "-" {
			return Duration(t.At.UnixMicro() - other.At.UnixMicro()), true
		}
		return t.At.Compare(other.At), operator == "<=>"
	case Duration:
		if t.IsDate {
			other = Duration(other.days()) * day
		}
		if operator == "-" {
			other = -other
		}
		t.At = time.UnixMicro(t.At.UnixMicro() + int64(other)).In(t.At.Location())
		return t, operator == "+" || operator == "-" && !swapped
	}
	return nil, false
}

var directive = lazyRegexp(`%-?.`)

// layoutOf returns Go's layout for a directive of strftime, or "".
func layoutOf(code string) string {
	const layouts = "Y=2006 y=06 m=01 -m=1 d=02 -d=2 e=_2 H=15 I=03 -I=3 M=04 S=05 p=PM b=Jan B=January a=Mon A=Monday j=002 z=-0700 Z=MST F=2006-01-02 T=15:04:05 "
	_, rest, _ := strings.Cut(" "+layouts, " "+code[1:]+"=")
	layout, _, _ := strings.Cut(rest, " ")
	return layout
}

func (t Time) strftime(format string) string {
	return directive().ReplaceAllStringFunc(format, func(code string) string {
		year, week := t.At.ISOWeek()
		switch code {
		case "%%":
			return "%"
		case "%f":
			return fmt.Sprintf("%06d", t.At.Nanosecond()/1000)
		case "%V":
			return fmt.Sprintf("%02d", week)
		case "%G", "%w", "%s", "%-H":
			return Str(map[string]int{"%G": year, "%w": int(t.At.Weekday()), "%s": int(t.At.Unix()), "%-H": t.At.Hour()}[code])
		case "%z", "%Z":
			if !t.Zoned {
				return ""
			}
		}
		if layoutOf(code) == "" {
			Fail("strftime's %s is not supported", code)
		}
		return t.At.Format(layoutOf(code))
	})
}

func strptime(text, format string) Time {
	layout := directive().ReplaceAllStringFunc(format, func(code string) string {
		return cmp.Or(map[string]string{"%f": "999999", "%z": "Z0700"}[code], layoutOf(code), code)
	})
	for _, layout := range []string{layout, strings.NewReplacer("01", "1", "02", "2", "Z0700", "Z07:00").Replace(layout)} {
		if at, err := time.Parse(layout, text); err == nil {
			return Time{At: at, Zoned: strings.Contains(format, "%z")}
		}
	}
	Fail("%q does not have the format %q", text, format)
	return Time{}
}

type zone struct{ place *time.Location }

func (z zone) String() string { return z.place.String() }

func (z zone) Attr(name string) (any, bool) {
	return Fn(func(a Args) any {
		t, _ := a.Need(0, "dt").(Time)
		return t.with(Args{Named: DictOf("tzinfo", z)})
	}), name == "localize"
}

func placeOf(v any) *time.Location {
	if z, ok := v.(zone); ok {
		return z.place
	}
	return time.UTC
}

// class is a type: it makes values, and has functions of its own.
type class struct {
	Fn
	functions map[string]Fn
}

func (c class) Attr(name string) (any, bool) {
	function, found := c.functions[name]
	return function, found
}

// Datetime is Python's module. The local zone is UTC, and now gives the time.
func Datetime(now func() time.Time) Module {
	times := func(isDate bool) class {
		shape := func(t Time) Time {
			if t.IsDate = isDate; isDate {
				return t.date()
			}
			return t
		}
		at := func(moment time.Time, tz any) any { return shape(Time{At: moment.In(placeOf(tz)), Zoned: tz != nil}) }
		current := func(a Args) any { return at(now(), a.Get(0, "tz", nil)) }
		return class{func(a Args) any { return Time{IsDate: isDate}.with(a) }, map[string]Fn{
			"now": current, "utcnow": current, "today": current,
			"strptime": func(a Args) any { return strptime(a.Str(0, "text"), a.Str(1, "format")) },
			"strftime": func(a Args) any { return formatValue(a.Need(0, "time"), a.Str(1, "format")) },
			"fromtimestamp": func(a Args) any {
				seconds, _ := asFloat(Plain(a.Need(0, "timestamp")))
				return at(time.UnixMicro(int64(seconds*1e6)), a.Get(1, "tz", nil))
			},
			"fromisoformat": func(a Args) any {
				t, ok := ParseTime(a.Str(0, "text"))
				if !ok {
					Fail("%q is not a time in ISO's form", a.Str(0, "text"))
				}
				return shape(t)
			},
		}}
	}
	return Module{"datetime", func(name string) any {
		return map[string]any{"date": times(true), "datetime": times(false), "timedelta": Fn(timedelta), "timezone": Pytz()}[name]
	}}
}

// Pytz is Python's module.
func Pytz() Module {
	return Module{"pytz", func(name string) any {
		return map[string]any{"utc": zone{time.UTC}, "UTC": zone{time.UTC}, "timezone": Fn(func(a Args) any {
			place, err := time.LoadLocation(a.Str(0, "zone"))
			if err != nil {
				Fail("the time zone %q is not known", a.Str(0, "zone"))
			}
			return zone{place}
		})}[name]
	}}
}
