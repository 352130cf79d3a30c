// Package store keeps runs as Parquet: one file for a report, and a history in a folder or a bucket.
//
// A history is a set of immutable segments. Each is two files of one name:
//
//	v1/attempts/pipeline=P/month=2026-01/NAME.parquet   a row per attempt
//	v1/runs/pipeline=P/month=2026-01/NAME.parquet       a record per recording in that file
//
// Four rules make locks unnecessary:
//
//   - A segment exists while its runs file does. That file is written last and deleted first.
//   - A name is never used twice, so no two writers contend and no delete hits a newer file.
//   - A compaction deletes a segment only after it has published another that holds the same.
//   - Records list their sources, so a reader takes each source from one segment only, without
//     looking at a single attempt.
package store
