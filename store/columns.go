package store

import (
	"strings"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

var (
	integer   = arrow.PrimitiveTypes.Int32
	bigint    = arrow.PrimitiveTypes.Int64
	varchar   = arrow.BinaryTypes.String
	timestamp = &arrow.TimestampType{Unit: arrow.Microsecond} // UTC, but zoneless so that no engine shifts it
	// Start times are half of a compacted history, and their microseconds would be mere noise.
	roughTimestamp = &arrow.TimestampType{Unit: arrow.Millisecond}
)

func sqlType(kind arrow.DataType) string {
	if dictionary, ok := kind.(*arrow.DictionaryType); ok {
		kind = dictionary.ValueType
	}
	return map[arrow.Type]string{
		arrow.INT32: "INTEGER", arrow.INT64: "BIGINT", arrow.TIMESTAMP: "TIMESTAMP(6)", arrow.BOOL: "BOOLEAN", arrow.STRING: "VARCHAR",
	}[kind.ID()]
}

// column turns one property of a batch of rows into an Arrow array.
type column[R any] struct {
	field arrow.Field
	build func(rows []R, space *space) arrow.Array
}

// space is memory that each array of a table uses in turn, as each is written before the next is built.
type space struct {
	narrow []int32
	wide   []int64
	bits   []byte
	text   []byte
}

func newSpace(rows int) *space {
	return &space{narrow: make([]int32, rows+1), wide: make([]int64, rows), bits: make([]byte, rows/8+1), text: make([]byte, 0, 48*rows)}
}

func (s *space) clearBits() []byte {
	clear(s.bits)
	return s.bits
}

func arrayOf(kind arrow.DataType, length int, valid []byte, nulls int, contents ...[]byte) arrow.Array {
	buffers := []*memory.Buffer{nil}
	if nulls > 0 {
		buffers[0] = memory.NewBufferBytes(valid)
	}
	for _, content := range contents {
		buffers = append(buffers, memory.NewBufferBytes(content))
	}
	return array.MakeFromData(array.NewData(kind, length, buffers, nil, nulls, 0))
}

// number is a 64-bit value that differs from row to row.
func number[R any](name string, kind arrow.DataType, get func(*R) int64) column[R] {
	return column[R]{arrow.Field{Name: name, Type: kind}, func(rows []R, s *space) arrow.Array {
		for i := range rows {
			s.wide[i] = get(&rows[i])
		}
		return arrayOf(kind, len(rows), nil, 0, arrow.GetBytes(s.wide))
	}}
}

// optional is a BIGINT that may be NULL.
func optional[R any](name string, get func(*R) (int64, bool)) column[R] {
	return column[R]{arrow.Field{Name: name, Type: bigint, Nullable: true}, func(rows []R, s *space) arrow.Array {
		valid, nulls := s.clearBits(), len(rows)
		for i := range rows {
			if value, ok := get(&rows[i]); ok {
				s.wide[i], nulls = value, nulls-1
				bitutil.SetBit(valid, i)
			}
		}
		return arrayOf(bigint, len(rows), valid, nulls, arrow.GetBytes(s.wide))
	}}
}

func flag[R any](name string, get func(*R) bool) column[R] {
	return column[R]{arrow.Field{Name: name, Type: arrow.FixedWidthTypes.Boolean}, func(rows []R, s *space) arrow.Array {
		bits := s.clearBits()
		for i := range rows {
			if get(&rows[i]) {
				bitutil.SetBit(bits, i)
			}
		}
		return arrayOf(arrow.FixedWidthTypes.Boolean, len(rows), nil, 0, bits)
	}}
}

// label is text with few distinct values.
func label[R any](name string, get func(*R) string) column[R] {
	return dictionary(name, varchar, get, Text, func(words []string) arrow.Array {
		return prose(name, func(word *string) string { return *word }).build(words, newSpace(len(words)))
	})
}

// ordinal is a number with few distinct values.
func ordinal[R any, T int32 | int64](name string, kind arrow.DataType, get func(*R) T) column[R] {
	return dictionary(name, kind, get, func(value T) T { return value }, func(values []T) arrow.Array {
		return arrayOf(kind, len(values), nil, 0, arrow.GetBytes(values))
	})
}

// dictionary encodes a column itself, since neighbouring rows mostly agree and then need no hashing.
// Values are made storable before they are told apart, as Arrow crashes on a repeated entry.
func dictionary[R any, T comparable](name string, kind arrow.DataType, get func(*R) T, storable func(T) T, pack func([]T) arrow.Array) column[R] {
	encoded := &arrow.DictionaryType{IndexType: integer, ValueType: kind}
	return column[R]{arrow.Field{Name: name, Type: encoded}, func(rows []R, s *space) arrow.Array {
		var values []T
		var index int32
		known := map[T]int32{}
		for i := range rows {
			if value := get(&rows[i]); i == 0 || value != values[index] {
				var found bool
				value = storable(value)
				if index, found = known[value]; !found {
					index, known[value], values = int32(len(values)), int32(len(values)), append(values, value)
				}
			}
			s.narrow[i] = index
		}
		return array.NewDictionaryArray(encoded, arrayOf(integer, len(rows), nil, 0, arrow.GetBytes(s.narrow)), pack(values))
	}}
}

// Text is a string as it is stored. Engines refuse a whole file for one that is not UTF-8.
func Text(value string) string {
	if utf8.ValidString(value) { // much the quicker test
		return value
	}
	return strings.ToValidUTF8(value, "\uFFFD")
}

// prose is text that differs from row to row.
func prose[R any](name string, get func(*R) string) column[R] { return texts(name, false, get) }

// note is text that is NULL when empty.
func note[R any](name string, get func(*R) string) column[R] { return texts(name, true, get) }

func texts[R any](name string, nullable bool, get func(*R) string) column[R] {
	return column[R]{arrow.Field{Name: name, Type: varchar, Nullable: nullable}, func(rows []R, s *space) arrow.Array {
		valid, nulls := s.clearBits(), len(rows)
		s.text, s.narrow[0] = s.text[:0], 0
		for i := range rows {
			if value := get(&rows[i]); value != "" || !nullable {
				s.text, nulls = append(s.text, Text(value)...), nulls-1
				bitutil.SetBit(valid, i)
			}
			s.narrow[i+1] = int32(len(s.text))
		}
		return arrayOf(varchar, len(rows), valid, nulls, arrow.GetBytes(s.narrow), s.text)
	}}
}
