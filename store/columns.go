package store

import (
	"errors"
	"io"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
)

var (
	integer   = arrow.PrimitiveTypes.Int32
	bigint    = arrow.PrimitiveTypes.Int64
	timestamp = &arrow.TimestampType{Unit: arrow.Microsecond} // UTC, but zoneless so that no engine shifts it
	labels    = &arrow.DictionaryType{IndexType: integer, ValueType: arrow.BinaryTypes.String}

	sqlTypes = map[arrow.Type]string{
		arrow.INT32: "INTEGER", arrow.INT64: "BIGINT", arrow.TIMESTAMP: "TIMESTAMP(6)",
		arrow.BOOL: "BOOLEAN", arrow.STRING: "VARCHAR", arrow.DICTIONARY: "VARCHAR",
	}
)

// column turns one property of a batch of rows into an Arrow array.
type column[R any] struct {
	field      arrow.Field
	build      func(rows []R) arrow.Array
	statistics bool
}

// filtered keeps the column's minimum and maximum, by which readers skip files.
func (c column[R]) filtered() column[R] {
	c.statistics = true
	return c
}

func fixedWidth[T int32 | int64](kind arrow.DataType, values []T, valid []byte, nulls int) arrow.Array {
	buffers := []*memory.Buffer{nil, memory.NewBufferBytes(arrow.GetBytes(values))}
	if nulls > 0 {
		buffers[0] = memory.NewBufferBytes(valid)
	}
	return array.MakeFromData(array.NewData(kind, len(values), buffers, nil, nulls, 0))
}

func number[R any, T int32 | int64](name string, kind arrow.DataType, get func(*R) T) column[R] {
	return column[R]{field: arrow.Field{Name: name, Type: kind}, build: func(rows []R) arrow.Array {
		values := make([]T, len(rows))
		for i := range rows {
			values[i] = get(&rows[i])
		}
		return fixedWidth(kind, values, nil, 0)
	}}
}

func constant(name string, kind arrow.DataType, value int64) column[row] {
	return number(name, kind, func(*row) int64 { return value })
}

func optional[R any](name string, kind arrow.DataType, get func(*R) (int64, bool)) column[R] {
	return column[R]{field: arrow.Field{Name: name, Type: kind, Nullable: true}, build: func(rows []R) arrow.Array {
		values, valid, nulls := make([]int64, len(rows)), make([]byte, len(rows)/8+1), 0
		for i := range rows {
			if value, ok := get(&rows[i]); ok {
				values[i] = value
				bitutil.SetBit(valid, i)
			} else {
				nulls++
			}
		}
		return fixedWidth(kind, values, valid, nulls)
	}}
}

func flag[R any](name string, get func(*R) bool) column[R] {
	return column[R]{field: arrow.Field{Name: name, Type: arrow.FixedWidthTypes.Boolean}, build: func(rows []R) arrow.Array {
		bits := make([]byte, len(rows)/8+1)
		for i := range rows {
			if get(&rows[i]) {
				bitutil.SetBit(bits, i)
			}
		}
		return array.NewBoolean(len(rows), memory.NewBufferBytes(bits), nil, 0)
	}}
}

// label is text with few distinct values. Neighbouring rows mostly agree, which spares the hashing.
func label[R any](name string, get func(*R) string) column[R] {
	return column[R]{field: arrow.Field{Name: name, Type: labels}, build: func(rows []R) arrow.Array {
		words := array.NewStringBuilder(memory.DefaultAllocator)
		known := map[string]int32{}
		indices := make([]int32, len(rows))
		var last string
		var index int32
		for i := range rows {
			if word := get(&rows[i]); i == 0 || word != last {
				var found bool
				if index, found = known[word]; !found {
					index = int32(len(known))
					known[word] = index
					words.Append(word)
				}
				last = word
			}
			indices[i] = index
		}
		return array.NewDictionaryArray(labels, fixedWidth(integer, indices, nil, 0), words.NewArray())
	}}
}

// prose is text that differs from row to row.
func prose[R any](name string, get func(*R) string) column[R] { return texts(name, false, get) }

// note is text that is NULL when empty.
func note[R any](name string, get func(*R) string) column[R] { return texts(name, true, get) }

func texts[R any](name string, nullable bool, get func(*R) string) column[R] {
	field := arrow.Field{Name: name, Type: arrow.BinaryTypes.String, Nullable: nullable}
	return column[R]{field: field, build: func(rows []R) arrow.Array {
		offsets, valid, nulls := make([]int32, len(rows)+1), make([]byte, len(rows)/8+1), 0
		var content []byte
		for i := range rows {
			if value := get(&rows[i]); value != "" || !nullable {
				content = append(content, value...)
				bitutil.SetBit(valid, i)
			} else {
				nulls++
			}
			offsets[i+1] = int32(len(content))
		}
		buffers := []*memory.Buffer{memory.NewBufferBytes(valid), memory.NewBufferBytes(arrow.GetBytes(offsets)), memory.NewBufferBytes(content)}
		return array.MakeFromData(array.NewData(field.Type, len(rows), buffers, nil, nulls, 0))
	}}
}

const rowGroupSize = 1 << 15

// writeTable writes rows as a Parquet file whose footer holds the schema version and the metadata.
func writeTable[R any](w io.Writer, columns []column[R], rows []R, metadata map[string]string) error {
	properties := []parquet.WriterProperty{
		parquet.WithCompression(compress.Codecs.Snappy), parquet.WithStats(false),
		parquet.WithDictionaryDefault(false), parquet.WithBatchSize(rowGroupSize),
	}
	fields := make([]arrow.Field, len(columns))
	for i, c := range columns {
		fields[i] = c.field
		if c.field.Type == labels {
			properties = append(properties, parquet.WithDictionaryFor(c.field.Name, true))
		}
		if c.statistics {
			properties = append(properties, parquet.WithStatsFor(c.field.Name, true))
		}
	}
	// The writer would close a file that its caller still owns.
	writer, err := pqarrow.NewFileWriter(arrow.NewSchema(fields, nil), struct{ io.Writer }{w},
		parquet.NewWriterProperties(properties...), pqarrow.DefaultWriterProps())
	if err != nil {
		return err
	}
	for group := range slices.Chunk(rows, rowGroupSize) {
		if err := writer.NewRowGroupChecked(); err != nil {
			return err
		}
		for _, c := range columns {
			if err := writer.WriteColumnData(c.build(group)); err != nil {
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
