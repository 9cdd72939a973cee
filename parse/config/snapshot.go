package config

// DbtLayout gives a snapshot the columns and the values that dbt would.
const DbtLayout = "dbt"

// VersionColumns names the columns that a snapshot adds to its query's. Each layout leaves some empty.
type VersionColumns struct{ From, To, IsCurrent, ID, Updated string }

// VersionColumns returns those of the snapshot's layout.
func (s *Strategy) VersionColumns() VersionColumns {
	if s.Layout == DbtLayout {
		return VersionColumns{From: "dbt_valid_from", To: "dbt_valid_to", ID: "dbt_scd_id", Updated: "dbt_updated_at"}
	}
	return VersionColumns{From: "valid_from", To: "valid_to", IsCurrent: "is_current"}
}

// Names lists them, with an empty name for each that the layout lacks.
func (v VersionColumns) Names() []string { return []string{v.From, v.To, v.IsCurrent, v.ID, v.Updated} }

// DatesVersionsByRow reports whether a version starts at its row's updated_at, and not at the time of the run.
func (s *Strategy) DatesVersionsByRow() bool { return s.Layout == DbtLayout && s.UpdatedAt != "" }
