package diag

func packageManual() []Explanation {
	return []Explanation{{
		Code: PackageRefused, Title: "A dbt package cannot be vendored or removed",
		Cause: "The package could not be fetched or compiled, its models would not work in the project, or the command would\nlose an edit or store a secret. Nothing was written.",
		Fix:   "follow the message. [Packages](packages.md) lists every refusal.",
		Files: stored(files("kit/dbt_project.yml", "name: kit", "kit/models/orders.sql", "select 2 as id", "models/orders.sql", "SELECT 1 AS id")),

		Commands: []string{"rocky package add ./kit"},
	}, {
		Code: PackageReview, Title: "A vendored package has something to review",
		Cause: "The package was vendored, but a model, a test or a hook was left out, or a file that you edited has also\nchanged in the package. The new version of such a file is beside it, as FILE.incoming.",
		Fix:   "merge each .incoming file by hand and delete it, and write what was left out if you need it.",
		Files: stored(files("kit/dbt_project.yml", "name: kit", "kit/models/orders.sql", "select 1 as id", "kit/models/forecast.py", "def model(dbt, session): ...")),

		Commands: []string{"rocky package add ./kit"},
	}}
}
