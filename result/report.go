package result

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
	// Platform is the operating system and architecture, where the report gives them.
	Platform string
	// Start and End bound the runner's process, where the report gives them.
	Start, End Instant

	// Tests hold the attempts that the producer marks as retries, with the outcome that it implies.
	Tests    []Test
	Problems []Problem
	// Status is the content of an exit-code file; such a report has nothing else.
	Status string

	Environment []Property
	Categories  []Category
	// BuildURL is the CI link that the report names, if any.
	BuildURL string
}

// Category is a rule that names a kind of failure, as in Allure's categories.json.
type Category struct {
	Name string
	// Matches reports whether the rule covers an attempt that has a Failure.
	Matches func(*Attempt) bool
}
