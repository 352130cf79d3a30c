package store

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
)

const rowGroupSize = 1 << 15

// writeTable writes rows as a Parquet file whose footer holds the schema version and the metadata.
func writeTable[R any](w io.Writer, columns []column[R], rows []R, metadata map[string]string) error {
	allocator := newRecycler()
	properties := []parquet.WriterProperty{
		parquet.WithAllocator(allocator),
		parquet.WithCompression(compress.Codecs.Snappy), parquet.WithStats(false),
		parquet.WithDictionaryDefault(false),
		// Small pages keep the writer's buffers small, and Snappy on its quickest path.
		parquet.WithDataPageSize(24 << 10), parquet.WithBatchSize(1024),
	}
	fields := make([]arrow.Field, len(columns))
	for i, c := range columns {
		fields[i] = c.field
		if c.field.Type.ID() == arrow.DICTIONARY {
			properties = append(properties, parquet.WithDictionaryFor(c.field.Name, true))
		}
	}
	// The writer would close a file that its caller still owns.
	writer, err := pqarrow.NewFileWriter(arrow.NewSchema(fields, nil), struct{ io.Writer }{w},
		parquet.NewWriterProperties(properties...), pqarrow.NewArrowWriterProperties(pqarrow.WithAllocator(allocator)))
	if err != nil {
		return err
	}
	space := newSpace(min(len(rows), rowGroupSize))
	for group := range slices.Chunk(rows, rowGroupSize) {
		if err := writer.NewRowGroupChecked(); err != nil {
			return err
		}
		for _, c := range columns {
			if err := writer.WriteColumnData(c.build(group, space)); err != nil {
				return err
			}
		}
	}
	err = writer.AppendKeyValueMetadata(VersionKey, strconv.Itoa(Version))
	for key, value := range metadata {
		err = errors.Join(err, writer.AppendKeyValueMetadata(key, value))
	}
	return errors.Join(err, writer.Close())
}

// readBuffers serve one small file after another, since a window has hundreds.
var readBuffers = newRecycler()

// readTable opens a Parquet file of a schema version that this release knows, and hands it to read.
func readTable(name string, content parquet.ReaderAtSeeker, remedy string, read func(*file.Reader) error) (err error) {
	damaged := func(cause any) error { return fmt.Errorf("%s is damaged (%v); %s", name, cause, remedy) }
	defer func() {
		if cause := recover(); cause != nil { // how the Parquet library meets some damage
			err = damaged(cause)
		}
	}()
	reader, err := file.NewParquetReader(content, file.WithReadProps(parquet.NewReaderProperties(readBuffers)))
	if err != nil {
		return damaged(err)
	}
	stated := reader.MetaData().KeyValueMetadata().FindValue(VersionKey)
	if stated == nil {
		return fmt.Errorf("%s was not written by repmerge", name)
	}
	if version, err := strconv.Atoi(*stated); err != nil || version > Version {
		return newerSchema(name, *stated)
	}
	if err := read(reader); err != nil {
		return damaged(err)
	}
	return nil
}

func newerSchema(name, version string) error {
	return fmt.Errorf("%s has schema version %s, and this repmerge reads up to version %d; upgrade repmerge", name, version, Version)
}
