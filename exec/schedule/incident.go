package schedule

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	keptIncidents  = 50
	incidentPrefix = "incident-"
)

// incident is the facts of a run that failed, for whoever is paged.
type incident struct {
	Format int `json:"format"`
	Executed
	RecordedAt time.Time `json:"recorded_at"`
	Failures   int       `json:"consecutive_failures"`
	See        []string  `json:"see"`
}

// Incidents returns their files, the oldest first.
func (s Store) Incidents() ([]string, error) {
	files, err := filesIn(s.IncidentDir)
	return slices.DeleteFunc(files, func(file string) bool { return !strings.HasPrefix(filepath.Base(file), incidentPrefix) }), err
}

func (s Store) report(run Executed, failures int, now time.Time) error {
	name := fmt.Sprintf("%s%s-%.8s.json", incidentPrefix, now.Format("20060102T150405.000Z"), fileName(run.Pipeline))
	see := []string{"rocky history", "rocky state schedule", "/api/v1/jobs/" + run.Submission}
	if err := writeJSON(filepath.Join(s.IncidentDir, name), incident{Format, run, now, failures, see}); err != nil {
		return err
	}
	files, err := s.Incidents()
	for _, file := range files[:max(0, len(files)-keptIncidents)] {
		err = errors.Join(err, os.Remove(file))
	}
	return err
}
