package ast

// Kind says what a node is. Each comment gives the node's children in order; [x] may be absent,
// x... repeats. After a syntax error any child may be missing or be a [Bad] node.
type Kind uint8

// Parts that are shared.
const (
	None  Kind = iota // the zero Node
	Bad               // text that did not parse
	Name              // an identifier; flags Quoted, Segment, Backslashes; word is the default schema, which db..t leaves out
	Names             // Name...: a list of columns
	Path              // Name...: a dotted name

	// Queries.

	Runs         // Query Query: the root of a model that has one query for its first build and one for later runs
	Query        // [With] body [OrderBy] [Limit] [Offset], with Modifiers among them; the body is one of the kinds up to Describe
	Select       // in written order: [Distinct] [Limit] [Items] [From] [Where] [GroupBy] [Having] [Windows] [Qualify] [Sample], with Modifiers among them; word STRUCT or VALUE for SELECT AS
	SetOp        // body body...; word UNION, INTERSECT or EXCEPT; flags All, ByName
	Values       // Row...
	PivotQuery   // relation PivotOn... [Items] [GroupBy], whose one child is Names
	UnpivotQuery // relation Items [Into]
	Describe     // Query or Table; word DESCRIBE, SUMMARIZE or SHOW

	// Clauses.

	With     // (CTE or Aliased)...: an Aliased names a value, in ClickHouse; flag Recursive
	CTE      // Name [Names] [UsingKey] Query [Names]: the last are the columns that SEARCH and CYCLE add
	UsingKey // item...
	Distinct // expression...: those of DISTINCT ON
	Items    // item...: each an expression or Aliased
	Aliased  // an expression and a Name, in written order; Names where a generator gives several columns
	From     // relation...
	Where    // expression
	GroupBy  // (expression or Grouping)...; flag All
	Grouping // (expression or Grouping)...; word ROLLUP, CUBE or SETS, or none for (); also stands for WITH ROLLUP
	Having   // expression
	Windows  // Window...
	Window   // Name Over
	Qualify  // expression
	Sample   // nothing: USING SAMPLE or TABLESAMPLE
	OrderBy  // Order...
	Order    // [expression]; flags Descending, All; word ASC or DESC, then NULLS FIRST or NULLS LAST, if written
	Limit    // [expression]
	Offset   // expression
	Into     // Name Names: the name column and the value columns of an UNPIVOT
	Modifier // expression...: a clause that leaves the columns as they are; word is its keywords, such as PREWHERE or CONNECT BY
	Ordinal  // [Name]: the column of positions that WITH OFFSET or AT adds

	// Relations.

	Table          // Path [Alias] [AsOf] [Sample]; flag Bare where no alias can follow; a prefix alias comes first
	TableFunc      // Call [Alias] [Ordinal] [Sample]; flags Lateral, Ordinality; word VIEW for LATERAL VIEW
	Derived        // Query [Alias] [Sample]; flag Lateral
	Nested         // relation [Alias]: a join in parentheses; outside DuckDB, any relation
	Elements       // expression [Alias] [Ordinal]: a row for each element of an array, as in FROM t, t.items; word ARRAY JOIN for that
	OpaqueRelation // (relation or Query)... [Alias]: rows whose columns cannot be known, and what they are read from
	Join           // relation relation [Modifier] [On or Names]; word INNER, LEFT, RIGHT, FULL, CROSS, SEMI, ANTI, RIGHT SEMI, RIGHT ANTI or POSITIONAL; flags Natural, Asof
	Pivot          // relation Items PivotOn... [GroupBy] [Modifier] [Alias]
	Unpivot        // relation Names UnpivotOn... [Alias]; flag KeepNulls
	Alias          // [Name] [Names]
	AsOf           // [expression]: AT (VERSION => 1), FOR SYSTEM_TIME AS OF t
	On             // expression
	PivotOn        // expression [Items or Query or Name]: the values, their query, or an enum type
	UnpivotOn      // Names Items

	// Parts of expressions.

	When      // expression expression
	Else      // expression
	NamedArg  // Name expression: an argument, or a struct's field
	Entry     // expression expression: a map's key and value
	Filter    // expression
	Within    // OrderBy: WITHIN GROUP
	Over      // [Name] [Partition] [OrderBy] [Frame]
	Partition // expression...
	Frame     // expression...: the offsets of its bounds; word ROWS, RANGE or GROUPS
	Exclude   // Path...
	Replace   // Aliased...
	Rename    // (Path Name)...
	Omitted   // a slice bound, or the start of a substring, that was left out

	// Types.

	TypeName  // Path (expression or type or TypeField)...; word stands for a name of several words, such as TIMESTAMPTZ
	TypeField // Name type; a field without a name is only its type
	ListType  // type [Number]: T[], T[n] or ARRAY<T>

	// Expressions.

	Column        // Name...: a column, with the table before it or the fields after it
	Star          // [Path] [Exclude] [Replace] [Rename]; flag Computed where an expression stands for Path, or a pattern or function picks the columns
	Columns       // expression: COLUMNS(...); flag Unpacked
	Number        // a literal; the text is the source's
	String        // a literal; word is its prefix in upper case, or $ for dollar quotes; flags Backslashes, Tripled
	Constant      // word TRUE, FALSE, NULL or DEFAULT
	Parameter     // ?, $1, $name, :name, @name or {name: Type}
	Placeholder   // a value that the run supplies; word @start_date, @end_date or @incremental_filter
	Position      // Number: #1
	Paren         // expression
	Row           // expression...
	List          // expression...
	Struct        // (NamedArg or expression)...: only STRUCT(...) has fields without names
	Map           // Entry...
	Interval      // expression; word is the unit, if any
	Cast          // an expression and a type, in written order; flag Try
	Collate       // expression Path
	Unary         // expression; word is the operator; flag Postfix
	Binary        // expression expression [escape]; word is the operator; flag Not
	Logic         // expression expression...; word AND or OR
	Is            // expression; word NULL, TRUE, FALSE, UNKNOWN, JSON, NORMALIZED or OF; flag Not
	Between       // expression expression expression; flag Not
	In            // expression, then a Query, a Row of values, or an expression that holds them; flag Not
	Quantified    // expression (Query or expression); word is the operator; flags All, Not
	Case          // [expression] When... [Else]
	Call          // Path [Modifier] argument... [OrderBy] [Modifier] [Limit] [Within] [Filter] [Over]; flags Unique, SkipNulls, Exported
	Method        // expression Name argument...: (x).f(y)
	Special       // expression...: a call with keywords, in the plain function's order; word is that function
	Field         // expression Name; word : for the first step of a path into a variant
	Index         // expression expression; word :, OFFSET, SAFE_OFFSET, ORDINAL or SAFE_ORDINAL, if written
	Slice         // expression, then two or three bounds
	Lambda        // Names expression; in DuckDB the arrow form is a Binary, as it may be a JSON path
	Comprehension // expression Names expression [Filter]
	Subquery      // Query; word EXISTS or ARRAY, or none for a single value
	Unpack        // expression
	Keyword       // an argument that is a word and no column, such as a date part; word is that word in upper case
	Pseudo        // Name...: as Column, but the warehouse supplies it where no schema lists it
	Opaque        // any nodes: a value whose type cannot be known, and what it is read from
)

// IsExpression reports whether nodes of this kind yield a value.
func (k Kind) IsExpression() bool { return k >= Column || k == Bad }

// IsType reports whether nodes of this kind name a type.
func (k Kind) IsType() bool { return k == TypeName || k == ListType }

// IsRelation reports whether nodes of this kind can stand in FROM.
func (k Kind) IsRelation() bool { return k >= Table && k <= Unpivot || k == Bad }

// Flags holds a node's yes-or-no details. Flags that never meet on one kind share a bit.
type Flags uint8

// The kinds above say which flags each can have.
const (
	Quoted      Flags = 1 << 0
	Recursive   Flags = 1 << 0
	Bare        Flags = 1 << 0
	Lateral     Flags = 1 << 0
	Natural     Flags = 1 << 0
	KeepNulls   Flags = 1 << 0
	Try         Flags = 1 << 0
	Unpacked    Flags = 1 << 0
	Postfix     Flags = 1 << 0
	Computed    Flags = 1 << 0
	Backslashes Flags = 1 << 2
	Tripled     Flags = 1 << 1
	Segment     Flags = 1 << 1 // a part of a quoted name, so with no quotes of its own
	ByName      Flags = 1 << 1
	Descending  Flags = 1 << 1
	Ordinality  Flags = 1 << 1
	Asof        Flags = 1 << 1
	Not         Flags = 1 << 1
	All         Flags = 1 << 2
	Unique      Flags = 1 << 2
	SkipNulls   Flags = 1 << 3
	Exported    Flags = 1 << 4
)
