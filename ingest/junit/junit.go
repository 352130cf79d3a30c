// Package junit reads JUnit XML as its many producers write it.
package junit

import "github.com/repmerge/repmerge/ingest/source"

// Format is JUnit XML.
var Format = source.Format{Name: "junit", Richness: 10, Claims: func(string, []byte) bool { return false }}
