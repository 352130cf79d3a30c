package analytics

import (
	"context"
	"database/sql"
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/duckdb/duckdb-go/v2"
)

// Answer is the result of a user's query. Its cells are the same on both engines, and fit for JSON.
type Answer struct {
	Columns []string
	Rows    [][]any
}

// Query runs a user's SQL.
func (d *Data) Query(ctx context.Context, query string) (answer Answer, err error) {
	err = d.read(ctx, d.session.query, query, func(rows *sql.Rows) error {
		columns, err := rows.ColumnTypes()
		if err != nil {
			return err
		}
		answer = Answer{}
		cells := make([]any, len(columns))
		targets, types := make([]any, len(columns)), make([]string, len(columns))
		for i, column := range columns {
			answer.Columns, targets[i], types[i] = append(answer.Columns, column.Name()), &cells[i], strings.ToUpper(column.DatabaseTypeName())
		}
		for rows.Next() {
			if err := rows.Scan(targets...); err != nil {
				return err
			}
			row := make([]any, len(cells))
			for i, cell := range cells {
				row[i] = plainValue(cell, types[i])
			}
			answer.Rows = append(answer.Rows, row)
		}
		return nil
	})
	return answer, err
}

// plainValue turns a driver's own types into numbers, text, lists and maps.
func plainValue(value any, sqlType string) any {
	switch value := value.(type) {
	case time.Time:
		if sqlType == "DATE" {
			return value.Format(time.DateOnly)
		}
		return value.UTC().Format(time.RFC3339Nano)
	case float32:
		return plainValue(float64(value), sqlType)
	case float64:
		if math.IsInf(value, 0) || math.IsNaN(value) { // JSON has no such numbers
			return fmt.Sprint(value)
		}
	case string:
		if strings.HasPrefix(sqlType, "DECIMAL") {
			if number, err := strconv.ParseFloat(value, 64); err == nil {
				return number
			}
		}
	case []byte:
		return hex.EncodeToString(value)
	case duckdb.Decimal:
		return value.Float64()
	case duckdb.Interval:
		length := (time.Duration(value.Days)*24*time.Hour + time.Duration(value.Micros)*time.Microsecond).String()
		if value.Months != 0 {
			return fmt.Sprintf("%d months %s", value.Months, length)
		}
		return length
	case []any:
		for i := range value {
			value[i] = plainValue(value[i], "")
		}
	case map[string]any:
		for key := range value {
			value[key] = plainValue(value[key], "")
		}
	case duckdb.OrderedMap:
		entries := map[string]any{}
		for i, key := range value.Keys() {
			entries[fmt.Sprint(key)] = plainValue(value.Values()[i], "")
		}
		return entries
	}
	return value
}
