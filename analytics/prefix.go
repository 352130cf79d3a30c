package analytics

import (
	"regexp"
	"strings"
	"sync"
)

var queryStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)^(?:\s|--[^\n]*|/\*.*?\*/)*(?:(WITH\s+(?:RECURSIVE\s)?)|SELECT\b|TABLE\b|\()`)
})

// withViews puts definitions such as "runs AS (…)" in front of a SELECT, and leaves other statements alone.
func withViews(views, query string) string {
	query = strings.TrimRight(query, "; \t\r\n")
	if start := queryStart().FindStringSubmatchIndex(query); start != nil && start[2] >= 0 {
		return query[:start[3]] + views + ", " + query[start[3]:]
	} else if start != nil {
		return "WITH " + views + " " + query
	}
	return query
}

// readsView is false for a query whose own WITH takes the name, since no engine takes it twice.
func readsView(query, name string) bool {
	return mentions(query, name) && !regexp.MustCompile(`(?i)(\bWITH|,)\s*"?`+name+`"?\s*(\([^()]*\))?\s*AS\s*\(`).MatchString(query)
}

func mentions(query, name string) bool { return strings.Contains(strings.ToLower(query), name) }
