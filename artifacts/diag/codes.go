package diag

// Code names a kind of finding, and never changes its meaning. Codes below 100 are those of Rocky.
type Code string

// Reading files and configuration.
const (
	MissingVariable Code = "E028"
	Syntax          Code = "E100"
	NotOneQuery     Code = "E101"
	UnreadableFile  Code = "E102"
	BadConfig       Code = "E103"
	UnsafeVariable  Code = "E104"
	OverLimit       Code = "E105"
	Unsupported     Code = "E106"
	StraySidecar    Code = "E107"
	UnknownSyntax   Code = "W100"
)

// Resolving the graph.
const (
	DuplicateTarget Code = "E036"
	Cycle           Code = "E110"
	DuplicateName   Code = "E111"
	UnknownRelation Code = "E112"
	ReadsOwnTarget  Code = "E113"
	UnseenRelation  Code = "W110"
	StaleSources    Code = "W111"
)

// Checking types and contracts.
const (
	TypeError              Code = "E001"
	RequiredColumnMissing  Code = "E010"
	ContractTypeMismatch   Code = "E011"
	ContractNullability    Code = "E012"
	ProtectedColumnMissing Code = "E013"
	DuplicateColumn        Code = "W002"
	ContractColumnMissing  Code = "W010"
	StrayContract          Code = "W011"
	UnknownFunction        Code = "W120"
	ContractUnverified     Code = "I010"
)

// Lints.
const (
	NotPortable  Code = "P001"
	StarConsumed Code = "P002"
	PartialKey   Code = "P003"
)

// Checking a model's config against its query.
const (
	TimeColumnMissing  Code = "E020"
	TimeColumnType     Code = "E021"
	WindowIgnored      Code = "E024"
	GranularityTooFine Code = "E025"
	BadFirstPartition  Code = "E026"
	NoWatermark        Code = "E037"
	UnsafeFilter       Code = "E046"
	WindowHalfOpen     Code = "W003"
	MergeKeyMissing    Code = "W006"
	NotesColumnMissing Code = "W140"
)

// Planning and running.
const (
	ForeignTarget  Code = "E130"
	UnknownCatalog Code = "E131"
	BuildFailed    Code = "E132"
	TestFailed     Code = "E133"
	BadBatch       Code = "E134"
	WouldLoseRows  Code = "E135"
	BadPartitions  Code = "E136"
	HookAborted    Code = "E137"
	AttachmentLost Code = "W138"
	HookFailed     Code = "W137"
	LogicChanged   Code = "W134"
	PartitionsLeft Code = "W135"
	ColumnKept     Code = "W136"
	StartedEmpty   Code = "W139"
	IdleSetting    Code = "W132"
	Stale          Code = "E141"
	Ageing         Code = "W141"
	TestWarned     Code = "W133"
	NotRecorded    Code = "W130"
)

// Vendoring dbt packages.
const (
	PackageRefused Code = "E055"
	PackageReview  Code = "W055"
)

// Severity returns the code's severity where the project does not set another.
func (c Code) Severity() Severity {
	switch {
	case c[0] == 'E' || c == NotPortable:
		return Error
	case c[0] == 'I':
		return Info
	}
	return Warning
}
