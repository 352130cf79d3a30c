package result

// ProblemKind classifies a problem for programs.
type ProblemKind string

// The kinds of problem.
const (
	MissingPath   ProblemKind = "missing-path"
	MissingShard  ProblemKind = "missing-shard"
	ExtraShard    ProblemKind = "extra-shard"
	DamagedFile   ProblemKind = "damaged-file"
	UnknownFormat ProblemKind = "unknown-format"
	OverLimit     ProblemKind = "over-limit"
	NoTests       ProblemKind = "no-tests"
	Unfinished    ProblemKind = "unfinished-tests"
	RunStopped    ProblemKind = "run-stopped"
	RunnerStatus  ProblemKind = "runner-status"
	MissingTests  ProblemKind = "missing-tests"
)

// Problem is missing, damaged or ambiguous evidence. A run with any problem never passes.
type Problem struct {
	Kind ProblemKind `json:"kind"`
	// Message is a whole statement, which names the file and line where they are known.
	Message string `json:"message"`
	Remedy  string `json:"remedy,omitempty"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	// Shards names the missing shards as Shard.Name would, where they have numbers.
	Shards []string `json:"shards,omitempty"`
}
