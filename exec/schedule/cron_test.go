package schedule

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

func at(text string) time.Time {
	parsed, err := time.Parse("2006-01-02 15:04", text)
	if err != nil {
		panic(err)
	}
	return parsed
}

func newCron(t *testing.T, text, zone string) *Cron {
	t.Helper()
	cron, err := NewCron(text, zone)
	if err != nil {
		t.Fatal(err)
	}
	return cron
}

func TestOccurrences(t *testing.T) {
	for _, c := range []struct{ name, cron, zone, after, want string }{ // every time is in UTC
		{"a skipped time comes at the change", "30 2 * * *", "America/New_York", "2026-03-07 00:00", "2026-03-07 07:30, 2026-03-08 07:00, 2026-03-09 06:30"},
		{"skipped times come once", "*/20 2,3 * * *", "America/New_York", "2026-03-08 00:00", "2026-03-08 07:00, 2026-03-08 07:20, 2026-03-08 07:40, 2026-03-09 06:00"},
		{"a repeated time comes once", "30 1 * * *", "America/New_York", "2026-11-01 00:00", "2026-11-01 05:30, 2026-11-02 06:30"},
		{"a start inside the repeated hour", "30 1 * * *", "America/New_York", "2026-11-01 06:10", "2026-11-02 06:30"},
		{"every hour leaves no gap", "30 * * * *", "America/New_York", "2026-11-01 05:00", "2026-11-01 05:30, 2026-11-01 06:30, 2026-11-01 07:30"},
		{"a skipped midnight", "@daily", "America/Santiago", "2026-09-05 00:00", "2026-09-05 04:00, 2026-09-06 04:00, 2026-09-07 03:00"},
		{"a change of half an hour", "15 2 * * *", "Australia/Lord_Howe", "2026-10-03 00:00", "2026-10-03 15:30, 2026-10-04 15:15"},
		{"a skipped day", "0 12 * * *", "Pacific/Apia", "2011-12-29 00:00", "2011-12-29 22:00, 2011-12-30 10:00, 2011-12-30 22:00"},
		{"the end of a leap year", "0 12 * * *", "Europe/Lisbon", "2040-12-30 00:00", "2040-12-30 12:00, 2040-12-31 12:00, 2041-01-01 12:00"},
		{"7 is Sunday", "0 0 * * 6-7", "UTC", "2026-05-01 00:00", "2026-05-02 00:00, 2026-05-03 00:00, 2026-05-09 00:00"},
	} {
		cron, next := newCron(t, c.cron, c.zone), at(c.after)
		for want := range strings.SplitSeq(c.want, ", ") {
			if next = cron.Next(next); !next.Equal(at(want)) {
				t.Errorf("%s: got %s, want %s", c.name, next, want)
				break
			}
		}
	}
}

func TestADailyCronComesOnceEachDay(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, zone := range []string{"America/New_York", "Europe/Lisbon", "Australia/Lord_Howe", "America/Santiago", "Africa/Casablanca", "Asia/Kathmandu"} {
		for _, text := range []string{"0 0 * * *", "30 0 * * *", "0 1 * * *", "45 1 * * *", "0 2 * * *", "15 2 * * *", "0 3 * * *", "30 23 * * *"} {
			cron := newCron(t, text, zone)
			start := time.Date(2026, 1, 1, 12, 0, 0, 0, cron.zone)
			total, end := 0, start.AddDate(1, 0, 0)
			for from := start; from.Before(end); { // however the ticks fall
				to := from.Add(min(end.Sub(from), time.Duration(random.Int64N(int64(3*time.Hour)))))
				_, count := cron.Between(from, to)
				total, from = total+count, to
			}
			if total != 365 {
				t.Errorf("%q in %s came %d times in a year", text, zone, total)
			}
		}
	}
}

func TestALongGapFindsTheLastOccurrence(t *testing.T) {
	last, count := newCron(t, "* * * * *", "UTC").Between(at("2026-01-01 00:00"), at("2226-01-01 00:07"))
	if !last.Equal(at("2226-01-01 00:07")) || count != maxCounted {
		t.Errorf("got %s and %d", last, count)
	}
}
