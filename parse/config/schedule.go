package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // a container often has no zone files

	"github.com/robfig/cron/v3"

	"rocky/artifacts/diag"
)

// Scheduler is [schedule].
type Scheduler struct {
	Timezone    string `toml:"timezone"`
	PollSeconds *int   `toml:"poll_interval_seconds"`
}

// Zone returns the name of the default time zone.
func (s Scheduler) Zone() string { return cmp.Or(s.Timezone, "UTC") }

// Schedule is [pipeline.NAME.schedule]. Any one of Cron, After and Freshness makes the pipeline due.
type Schedule struct {
	Cron      string   `toml:"cron"`
	Timezone  string   `toml:"timezone"`
	After     []string `toml:"after"`
	Freshness bool     `toml:"freshness"`
	Catchup   string   `toml:"catchup"`
	Retry     struct {
		Max int `toml:"max"`
	} `toml:"retry"`
	TimeoutMinutes int   `toml:"timeout_minutes"`
	Enabled        *bool `toml:"enabled"`
}

// The values of [Schedule.Catchup].
const (
	CatchupLatest = "latest"
	CatchupSkip   = "skip"
)

// The limits on a schedule's numbers.
const (
	maxScheduleRetries = 100
	maxTimeoutMinutes  = 366 * 24 * 60
	maxPollSeconds     = 24 * 60 * 60
)

// ParseCron reads five fields, or a name such as @daily. The result is in UTC.
func ParseCron(text string) (*cron.SpecSchedule, error) {
	fields := strings.Fields(text)
	if strings.Contains(text, "=") {
		return nil, errors.New("give the zone as timezone")
	}
	if len(fields) == 5 {
		fields[4] = sundayAsZero(fields[4])
	}
	parsed, err := cron.ParseStandard(strings.Join(fields, " "))
	if err != nil {
		return nil, err
	}
	spec, byClock := parsed.(*cron.SpecSchedule)
	if !byClock {
		return nil, errors.New("@every names no time of day")
	}
	if spec.Location = time.UTC; spec.Next(time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)).IsZero() {
		return nil, errors.New("no such day ever comes")
	}
	return spec, nil
}

// sundayAsZero rewrites the 7 that crontabs take for Sunday, and the library does not.
func sundayAsZero(days string) string {
	parts := strings.Split(days, ",")
	for i, part := range parts {
		if part == "7" {
			parts[i] = "0"
		} else if from, toSunday := strings.CutSuffix(part, "-7"); toSunday {
			parts[i] = from + "-6,0"
		}
	}
	return strings.Join(parts, ",")
}

func (p *Project) checkSchedules() diag.List {
	problems := p.checkZone(p.Scheduler.Timezone, "schedule", "timezone")
	if poll := p.Scheduler.PollSeconds; poll != nil {
		problems = append(problems, p.checkRange(*poll, 1, maxPollSeconds, "schedule", "poll_interval_seconds")...)
	}
	for name, pipeline := range p.Pipelines {
		s := pipeline.Schedule
		if s == nil {
			continue
		}
		key := func(last ...string) []string { return append([]string{"pipeline", name, "schedule"}, last...) }
		if _, err := ParseCron(s.Cron); s.Cron != "" && err != nil {
			problems = append(problems, p.problem(key("cron"), "%q is not a cron expression: %v", s.Cron, err).WithHelp(`give minute, hour, day, month and weekday, such as "0 3 * * *"`))
		}
		if s.Catchup != "" && s.Catchup != CatchupLatest && s.Catchup != CatchupSkip {
			problems = append(problems, p.problem(key("catchup"), "catchup cannot be %q", s.Catchup).WithHelp("choose latest or skip; one run fills all that is missing"))
		}
		for _, upstream := range s.After {
			if _, err := p.Pipeline(upstream); err != nil {
				problems = append(problems, p.problem(key("after"), "%v", err))
			}
		}
		problems = slices.Concat(problems, p.checkZone(s.Timezone, key("timezone")...),
			p.checkRange(s.Retry.Max, 0, maxScheduleRetries, key("retry", "max")...), p.checkRange(s.TimeoutMinutes, 0, maxTimeoutMinutes, key("timeout_minutes")...))
	}
	_, cycle := p.ScheduleOrder()
	return append(problems, cycle...)
}

func (p *Project) checkZone(name string, key ...string) diag.List {
	if _, err := time.LoadLocation(name); err != nil || name == "Local" {
		return diag.List{p.problem(key, "there is no time zone %q", name).WithHelp(`give an IANA name, such as "Europe/Lisbon"`)}
	}
	return nil
}

func (p *Project) checkRange(value, least, most int, key ...string) diag.List {
	if value < least || value > most {
		return diag.List{p.problem(key, "%s takes a number from %d to %d", strings.Join(key, "."), least, most)}
	}
	return nil
}

// ScheduleOrder returns every pipeline, each after those that its schedule waits for.
func (p *Project) ScheduleOrder() (ordered []*Pipeline, cycle diag.List) {
	var visit func(name string, path []string)
	visit = func(name string, path []string) {
		pipeline := p.Pipelines[name]
		switch at := slices.Index(path, name); {
		case pipeline == nil || slices.Contains(ordered, pipeline):
			return
		case at >= 0:
			loop := fmt.Sprintf("%s after %s", strings.Join(path[at:], " after "), name)
			cycle = append(cycle, p.problem([]string{"pipeline", name, "schedule", "after"}, "the schedules wait for each other: %s", loop))
			return
		case pipeline.Schedule != nil:
			for _, upstream := range pipeline.Schedule.After {
				visit(upstream, append(path, name))
			}
		}
		ordered = append(ordered, pipeline)
	}
	for _, name := range p.PipelineNames() {
		visit(name, nil)
	}
	return ordered, cycle
}
