package diag

func packageManual() []Explanation { return nil }
