// Package result is the model that every stage shares. It imports no other package here.
//
// Package ingest turns each input into a [Report]. Package merge folds reports into one [Run] of
// [Test] values, each with its [Attempt] list. Package store writes a row per attempt, analytics
// reduces those rows to a [Timing] and each test's [Past], and render turns the run into files.
package result
