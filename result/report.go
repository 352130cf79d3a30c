package result

// Inputs is everything that was found under the given paths, sorted by path.
type Inputs struct {
	Reports  []*Report
	Statuses []ExitFile
	// Folders lists every folder that was searched, so that an empty shard's folder is noticed.
	Folders []string
	// Problems concern the paths themselves; those of a file are in its Report.
	Problems []Problem
	Notes    []string
}

// ExitFile is a file named exit-code, which holds the status of the runner whose reports lie beside it.
type ExitFile struct {
	Path    string
	Content string
	Later   int // as in Report
}

// Report is what one input says, before merging: one file, or one folder of a format such as Allure.
type Report struct {
	// Path is as the user gave it, with forward slashes. An archive reads as a folder.
	Path   string
	Format string
	// Richness ranks formats. Of one execution in several formats, the highest is kept.
	Richness int
	// Digest is equal for equal content.
	Digest Hash
	// InFolder says that the report shares its folder's shard, as a per-class file does.
	InFolder bool
	// IsFolder says that Path names a folder of files, not a file.
	IsFolder bool
	// Later says that the user named this report with --retry, counting such paths from 1.
	Later int

	// Shard and Shards are the number and total that the report itself states; Shards is 0 if it does not.
	Shard, Shards int
	// Set tells apart the sets of stated shards, where a producer labels its environments.
	Set string
	// Platform is whatever the report gives away of its operating system. A shard's copy from
	// another platform is no retry.
	Platform string
	// Start and End bound the runner's process, where the report gives them.
	Start, End Instant
	// Zoneless says that the report's times may be local ones, so they cannot be compared.
	Zoneless bool
	// Decides says that this report's outcomes outrank those of a richer format, as Marathon's JUnit does.
	Decides bool

	// Tests hold the attempts that the producer marks as retries, with the outcome that it implies.
	Tests    []Test
	Problems []Problem
	Notes    []string

	Environment []Property
	Categories  []Category
	// BuildURL is the CI link that the report names, if any.
	BuildURL string
}

// Category is a rule that names a kind of failure, as in Allure's categories.json.
type Category struct {
	Name string
	// Matches reports whether the rule covers a test whose decisive attempt has a Failure. It is not
	// safe for concurrent use.
	Matches func(*Test) bool
}
