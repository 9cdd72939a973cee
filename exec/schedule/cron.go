package schedule

import (
	"time"

	"github.com/robfig/cron/v3"

	"rocky/parse/config"
)

// Cron is an expression in a time zone.
//
// When clocks go forward, the times that are skipped come once, at the change. When they go back,
// a time that is repeated comes the first time only, unless the expression names every hour.
type Cron struct {
	text string
	// wall works on what the zone's clocks show, written as if it were UTC.
	wall *cron.SpecSchedule
	zone *time.Location
}

// NewCron takes an IANA zone.
func NewCron(text, zone string) (*Cron, error) {
	wall, err := config.ParseCron(text)
	if err != nil {
		return nil, err
	}
	location, err := time.LoadLocation(zone)
	return &Cron{text, wall, location}, err
}

func (c *Cron) String() string { return c.text + " " + c.zone.String() }

// Next returns the first occurrence after a time, or zero if there is none in five years.
func (c *Cron) Next(after time.Time) time.Time {
	const everyHour = 1<<24 - 1
	// Each turn looks at one stretch of time in which the zone's offset stays the same.
	for at := after; ; {
		start, end := at.In(c.zone).ZoneBounds()
		if !end.IsZero() && !end.After(at) { // where a zone goes by a rule, Go ends a leap year a day early
			end = at.Add(24 * time.Hour)
		}
		offset := c.offset(at)
		from := after.Add(offset)
		if !start.IsZero() {
			before := c.offset(start.Add(-time.Second))
			if c.wall.Hour&everyHour == everyHour {
				before = min(before, offset)
			}
			if unseen := start.Add(before - time.Second); start.After(after) || unseen.After(from) {
				from = unseen
			}
		}
		shown := c.wall.Next(from.UTC())
		switch next := shown.Add(-offset); {
		case shown.IsZero():
			return shown
		case next.Before(start):
			return start.UTC()
		case end.IsZero() || next.Before(end):
			return next
		}
		at = end
	}
}

func (c *Cron) offset(at time.Time) time.Duration {
	_, seconds := at.In(c.zone).Zone()
	return time.Duration(seconds) * time.Second
}

// maxCounted is the most occurrences that [Cron.Between] counts.
const maxCounted = 10_000

// Between returns the last occurrence after one time and up to another, and how many there are.
func (c *Cron) Between(after, upTo time.Time) (last time.Time, count int) {
	for at := c.Next(after); !at.IsZero() && !at.After(upTo); at = c.Next(at) {
		if last, count = at, count+1; count == maxCounted {
			break
		}
	}
	for back := time.Hour; count == maxCounted; back *= 2 {
		if latest, found := c.Between(upTo.Add(-back), upTo); found > 0 {
			return latest, count
		}
	}
	return last, count
}

// Gap returns the time between the two occurrences that follow a time.
func (c *Cron) Gap(after time.Time) time.Duration {
	next := c.Next(after)
	return c.Next(next).Sub(next)
}
