package analytics

import (
	"database/sql"
	"errors"
	"slices"

	"github.com/repmerge/repmerge/result"
)

// collect reads every row. fields is called once, and says where in a T each column goes.
func collect[T any](rows *sql.Rows, fields func(*T) []any) (found []T, err error) {
	var row T
	targets := fields(&row)
	for i, target := range targets {
		switch target := target.(type) {
		case *int:
			targets[i] = integer[int]{target}
		case *int64:
			targets[i] = integer[int64]{target}
		case *result.Hash:
			targets[i] = integer[result.Hash]{target}
		}
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		if len(found) == cap(found) { // append grows a long list by a quarter, and so copies it five times over
			found = slices.Grow(found, len(found)+1)
		}
		found = append(found, row)
	}
	return found, rows.Err()
}

// integer spares a number the trip through text that database/sql would give it.
type integer[T ~int | ~int64] struct{ target *T }

func (i integer[T]) Scan(value any) error {
	if number, ok := value.(int64); ok {
		*i.target = T(number)
		return nil
	}
	var other sql.Null[T]
	if err := other.Scan(value); err != nil {
		return err
	} else if !other.Valid {
		return errors.New("a number is NULL")
	}
	*i.target = other.V
	return nil
}
