package store

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/goccy/go-json"

	"github.com/repmerge/repmerge/result"
)

// record describes one recording: the whole or a part of a run, as one command added it.
type record struct {
	Run
	// ID is in the recording column of its rows. Records with one ID are interchangeable.
	ID result.Hash `json:"id"`
	// Sources identifies its reports. A row's source column is an index into it.
	Sources hashList `json:"sources"`
	// Omitted indexes the sources that have no rows here, because the history held them already.
	Omitted []int32 `json:"omitted,omitempty"`
	// FirstStart and LastStart bound the recorded start times of its rows.
	FirstStart result.Instant `json:"first_start,omitempty"`
	LastStart  result.Instant `json:"last_start,omitempty"`
	Shards     []string       `json:"shards,omitempty"`
	// Failed lists its failed tests, and Cleared those of earlier CI attempts that it ran again.
	Failed  hashList `json:"failed,omitempty"`
	Cleared hashList `json:"cleared,omitempty"`

	segment segment
	// siblings counts the records in the segment, this one included, and older those with an earlier time.
	siblings, older int
}

// hashList packs hashes into eight bytes each, since a run may have thousands of sources.
type hashList []byte

func (l hashList) len() int { return len(l) / 8 }

func (l hashList) at(i int) result.Hash { return result.Hash(binary.BigEndian.Uint64(l[8*i:])) }

func (l hashList) with(h result.Hash) hashList { return binary.BigEndian.AppendUint64(l, uint64(h)) }

func (l hashList) addTo(set map[result.Hash]bool) map[result.Hash]bool {
	for i := range l.len() {
		set[l.at(i)] = true
	}
	return set
}

func (l hashList) within(set map[result.Hash]bool) bool {
	for i := range l.len() {
		if !set[l.at(i)] {
			return false
		}
	}
	return true
}

// held yields the index and id of each source that has rows in this recording.
func (r *record) held(yield func(int32, result.Hash) bool) {
	omitted := r.Omitted
	for i := range int32(r.Sources.len()) {
		if len(omitted) > 0 && omitted[0] == i {
			omitted = omitted[1:]
		} else if !yield(i, r.Sources.at(int(i))) {
			return
		}
	}
}

// compareRecords is the order in which recordings claim a source. Of two copies of one recording,
// that in the fuller file comes first, so that readers open few files.
func compareRecords(a, b *record) int {
	return cmp.Or(a.Info.Time.Compare(b.Info.Time), cmp.Compare(a.Key, b.Key), cmp.Compare(a.Info.Attempt, b.Info.Attempt),
		cmp.Compare(b.Attempts, a.Attempts), cmp.Compare(a.ID, b.ID),
		cmp.Compare(b.siblings, a.siblings), strings.Compare(a.segment.name, b.segment.name))
}

const recordColumn = "record"

// writeRecords writes a runs file. repmerge reads only its last column; the others are for SQL.
func writeRecords(w io.Writer, records []*record) error {
	var failure error
	encode := func(value any) string {
		encoded, err := json.Marshal(value)
		failure = errors.Join(failure, err)
		return string(encoded)
	}
	rows := make([]record, len(records))
	for i, r := range records {
		rows[i] = *r
	}
	err := writeTable(w, []column[record]{
		number("run_key", bigint, func(r *record) int64 { return int64(r.Key) }),
		number("recording", bigint, func(r *record) int64 { return int64(r.ID) }),
		prose("run_id", func(r *record) string { return r.Info.ID }),
		ordinal("run_attempt", integer, func(r *record) int32 { return int32(r.Info.Attempt) }),
		number("run_time", timestamp, func(r *record) int64 { return r.Info.Time.UnixMicro() }),
		prose("commit_sha", func(r *record) string { return r.Info.Commit }),
		prose("branch", func(r *record) string { return r.Info.Branch }),
		prose("verdict", func(r *record) string { return string(r.Verdict) }),
		prose("problems", func(r *record) string { return r.ProblemLines() }),
		prose(recordColumn, func(r *record) string { return encode(r) }),
	}, rows, nil)
	return errors.Join(err, failure)
}

func readRecords(path string, from segment) (records []*record, err error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	err = readTable(path, bytes.NewReader(content), "restore it, or delete it to go on without its runs", func(reader *file.Reader) (err error) {
		records, err = decodeRecords(reader)
		return err
	})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(records, func(a, b *record) int { return a.Info.Time.Compare(b.Info.Time) })
	for i, r := range records {
		if r.segment, r.siblings, r.older = from, len(records), i; i > 0 && r.Info.Time.Equal(records[i-1].Info.Time) {
			r.older = records[i-1].older
		}
	}
	return records, nil
}

func decodeRecords(reader *file.Reader) (records []*record, err error) {
	index := reader.MetaData().Schema.ColumnIndexByName(recordColumn)
	for group := range reader.NumRowGroups() {
		chunk, err := reader.RowGroup(group).Column(index)
		if err != nil {
			return nil, err
		}
		values := make([]parquet.ByteArray, min(reader.RowGroup(group).NumRows(), rowGroupSize))
		if _, _, err := chunk.(*file.ByteArrayColumnChunkReader).ReadBatch(int64(len(values)), values, nil, nil); err != nil {
			return nil, err
		}
		for _, value := range values {
			records = append(records, &record{})
			if err := json.Unmarshal(value, records[len(records)-1]); err != nil {
				return nil, err
			}
		}
		if err := chunk.Close(); err != nil {
			return nil, err
		}
	}
	return records, nil
}
