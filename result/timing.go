package result

// Timing is where a run's time went. Durations are in seconds, and Start and End count from the
// run's first attempt.
type Timing struct {
	Wall float64 `json:"wall_seconds"`
	// MachineTime sums each machine's span from its first start to its last end.
	MachineTime float64 `json:"machine_seconds"`
	// TestTime sums every attempt, subtests aside.
	TestTime     float64 `json:"test_seconds"`
	Estimated    bool    `json:"estimated"`
	Machines     []Usage `json:"machines"`
	Shards       []Usage `json:"shards"`
	SlowestTests []Slow  `json:"slowest_tests"`
	SlowestFiles []Slow  `json:"slowest_files"`
}

// Usage is how one machine or shard spent the run. Busy and Idle are averaged over its workers, so
// they add up to the run's wall time.
type Usage struct {
	Name     string  `json:"name"`
	Workers  int     `json:"workers"`
	Attempts int     `json:"attempts"`
	Failures int     `json:"failures"` // failed attempts
	Start    float64 `json:"start_seconds"`
	End      float64 `json:"end_seconds"`
	Busy     float64 `json:"busy_seconds"`
	Retrying float64 `json:"retrying_seconds"` // the part of Busy spent on attempts after a test's first
	Idle     float64 `json:"idle_seconds"`
}

// Slow is a test or a file, with the time of all its attempts.
type Slow struct {
	Name    string  `json:"name"`
	Seconds float64 `json:"seconds"`
}
