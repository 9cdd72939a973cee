package cell

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Times are in microseconds.
const (
	second = int64(1e6)
	minute = 60 * second
	hour   = 60 * minute
	day    = 24 * hour
)

const (
	clockPattern = `(\d{1,10}):([0-5]\d)(?::([0-5]\d)(?:\.(\d+))?)?`
	zonePattern  = ` ?(?:Z|UTC|([-+])(\d\d?)(?::?([0-5]\d))?(?::([0-5]\d))?)?`
)

var (
	clockText   = regexp.MustCompile(`^` + clockPattern + zonePattern + `$`)
	instantText = regexp.MustCompile(`^(\d{4,6})-(\d\d?)-(\d\d?)( \(BC\))?(?:[ T](\d\S*))?( BC)?$`)
)

func number(digits string) int64 {
	n, _ := strconv.ParseInt(digits, 10, 64)
	return n
}

// readClock reads HH:MM[:SS[.F]][zone]. The zone is in seconds east of Greenwich.
func readClock(s string) (micros, zone int64, ok bool) {
	p := clockText.FindStringSubmatch(strings.TrimSpace(s))
	if p == nil || number(p[1]) > math.MaxInt64/hour {
		return 0, 0, false
	}
	micros = number(p[1])*hour + number(p[2])*minute + number(p[3])*second + (number((p[4] + "0000000")[:7])+5)/10
	return micros, number(p[5]+"1") * (number(p[6])*3600 + number(p[7])*60 + number(p[8])), micros >= 0
}

func clock(micros int64) string {
	sign, size := "", uint64(micros)
	if micros < 0 {
		sign, size = "-", -size
	}
	seconds := size / 1e6
	return fmt.Sprintf("%s%02d:%02d:%02d", sign, seconds/3600, seconds/60%60, seconds%60) + strings.TrimRight(fmt.Sprintf(".%06d", size%1e6), ".0")
}

func parseTime(s string, _ Type) (string, bool) {
	micros, _, ok := readClock(s)
	return bigEndian(micros, 8), ok && micros <= day
}

func formatTime(data string) string { return clock(signed(data)) }

// A timetz is a time, and then its zone in seconds west of Greenwich.
func parseTimetz(s string, _ Type) (string, bool) {
	micros, zone, ok := readClock(s)
	return bigEndian(micros, 8) + bigEndian(-zone, 4), ok && micros <= day
}

func formatTimetz(data string) string {
	zone := clock(-signed(data[8:]) * second)
	if zone[0] != '-' {
		zone = "+" + zone
	}
	return formatTime(data[:8]) + strings.TrimSuffix(strings.TrimSuffix(zone, ":00"), ":00")
}

func compareTimetz(a, b string) int {
	utc := func(data string) int64 { return signed(data[:8]) + signed(data[8:])*second }
	return cmp.Or(cmp.Compare(utc(a), utc(b)), compareSigned(a[8:], b[8:]))
}

func timestamp(zoneSuffix string) kind {
	return kind{
		size: 8,
		parse: func(s string, _ Type) (string, bool) {
			micros, ok := readInstant(s, zoneSuffix != "")
			return bigEndian(micros, 8), ok
		},
		format: func(data string) string {
			return instant(signed(data), " 15:04:05.999999"+zoneSuffix)
		},
		compare: compareSigned,
	}
}

func readInstant(s string, zoned bool) (int64, bool) {
	switch s = strings.TrimSpace(s); s {
	case "infinity":
		return math.MaxInt64, true
	case "-infinity":
		return math.MinInt64, true
	}
	p := instantText.FindStringSubmatch(s)
	if p == nil {
		return 0, false
	}
	year, month := int(number(p[1])), time.Month(number(p[2]))
	if p[4]+p[6] != "" {
		year = 1 - year
	}
	date := time.Date(year, month, int(number(p[3])), 0, 0, 0, 0, time.UTC)
	micros, zone, ok := readClock(cmp.Or(p[5], "00:00"))
	if ok = ok && micros <= day && date.Month() == month && number(p[1]) <= 294276; zoned {
		micros -= zone * second
	}
	return Instant(date).Int() + micros, ok
}

func instant(micros int64, clockLayout string) string {
	switch micros {
	case math.MaxInt64:
		return "infinity"
	case math.MinInt64:
		return "-infinity"
	}
	t := Int(micros).Time()
	if t.Year() < 1 {
		return fmt.Sprintf("%04d%s BC", 1-t.Year(), t.Format("-01-02"+clockLayout))
	}
	return t.Format(time.DateOnly + clockLayout)
}

var infiniteDates = map[int64]int64{math.MaxInt32: math.MaxInt64, math.MinInt32: math.MinInt64}

func parseDate(s string, _ Type) (string, bool) {
	micros, ok := readInstant(s, false)
	for days, infinite := range infiniteDates {
		if micros == infinite {
			return bigEndian(days, 4), ok
		}
	}
	return bigEndian((micros-(micros%day+day)%day)/day, 4), ok
}

func formatDate(data string) string {
	return instant(cmp.Or(infiniteDates[signed(data)], signed(data)*day), "")
}

// An interval is its microseconds, days and months. Each unit adds to one of the three.
var units = map[string]struct{ field, size int64 }{
	"microsecond": {0, 1}, "millisecond": {0, 1000}, "second": {0, second}, "minute": {0, minute}, "hour": {0, hour},
	"day": {1, 1}, "week": {1, 7}, "mon": {2, 1}, "month": {2, 1}, "year": {2, 12},
}

// parseInterval reads whole numbers of units, and then perhaps a clock.
func parseInterval(s string, _ Type) (string, bool) {
	var fields [3]int64
	words := strings.Fields(strings.ToLower(s))
	ok := len(words) > 0
	for ; len(words) >= 2; words = words[2:] {
		n, err := strconv.ParseInt(words[0], 10, 64)
		unit, known := units[strings.TrimSuffix(words[1], "s")]
		ok = ok && err == nil && known && n*unit.size/unit.size == n
		fields[unit.field] += n * unit.size
	}
	if len(words) == 1 {
		size, negative := strings.CutPrefix(strings.TrimPrefix(words[0], "+"), "-")
		micros, _, isClock := readClock(size)
		if ok = ok && isClock; negative {
			micros = -micros
		}
		fields[0] += micros
	}
	ok = ok && fields[1] == int64(int32(fields[1])) && fields[2] == int64(int32(fields[2]))
	return bigEndian(fields[0], 8) + bigEndian(fields[1], 4) + bigEndian(fields[2], 4), ok
}

func formatInterval(data string) string {
	return fmt.Sprintf("%d mons %d days %s", signed(data[12:]), signed(data[8:12]), clock(signed(data[:8])))
}

// compareIntervals takes a month as 30 days and a day as 24 hours.
func compareIntervals(a, b string) int {
	span := func(data string) (days, micros int64) {
		micros = signed(data[:8])
		days = signed(data[12:])*30 + signed(data[8:12]) + micros/day
		if micros %= day; micros < 0 {
			return days - 1, micros + day
		}
		return days, micros
	}
	daysA, microsA := span(a)
	daysB, microsB := span(b)
	return cmp.Or(cmp.Compare(daysA, daysB), cmp.Compare(microsA, microsB))
}
