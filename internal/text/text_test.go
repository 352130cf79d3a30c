package text

import (
	"strings"
	"testing"
)

func TestUsersTextStaysText(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Line("a\x1b[2Jb\x1b]0;title\x07c\r\n\u009bd\u202e ##[error]"), "abc d # #[error]"},
		{Code("a `b` c"), "`` a `b` c ``"},
		{CodeBlock("```\n@team"), "````text\n```\n@team\n````\n"},
		{Markdown("<b>[x](y) @me |"), `&lt;b&gt;\[x\](y) @` + "\u200b" + `me \|`},
		{Shorten("ééé", 5), "é…"},
		{Seconds(59.96), "1m 00s"},
		{Count(1234567, "test"), "1,234,567 tests"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func TestCSVStartsNoFormula(t *testing.T) {
	var out strings.Builder
	table := Table{Header: []string{"=1+1", "\t@x", "-2.5", "-2+3", "-Inf", "a,b"}}
	if err := table.WriteCSV(&out); err != nil || out.String() != "'=1+1,'\t@x,-2.5,'-2+3,'-Inf,\"a,b\"\n" {
		t.Errorf("got %q, %v", &out, err)
	}
}
