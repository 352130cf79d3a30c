package jsonscan

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/repmerge/repmerge/ingest/source"
	"github.com/repmerge/repmerge/result"
)

// decode builds what encoding/json does with UseNumber.
func decode(s *Scanner) any {
	switch s.Peek() {
	case '{':
		object := map[string]any{}
		for key := range s.Members() {
			name := string(key)
			object[name] = decode(s)
		}
		return object
	case '[':
		array := []any{}
		for range s.Elements() {
			array = append(array, decode(s))
		}
		return array
	case '"':
		return s.String()
	case 't', 'f':
		return s.Bool()
	case 'n':
		s.Skip()
		return nil
	}
	return json.Number(s.String())
}

func FuzzAgreesWithEncodingJSON(f *testing.F) {
	for _, seed := range []string{
		`{"a":[1,-2.5e+3,true,false,null,{},[]],"b\n" : "\u00e9\ud83d\ude00\ud83d\"\\\/ é and some more text"}`,
		"{\n                \"deep\": 1\r\n}", `[1,]`, `{"a":1,}`, `{"a"}`, `[01]`, `[tru]`, `"\x"`, "\"a\nb\"", `{} x`, `[`, "", "\x00", `[1 2]`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if len(text) >= maxDepth {
			return
		}
		var want any
		reference := json.NewDecoder(bytes.NewReader(text))
		reference.UseNumber()
		valid := json.Valid(text) && reference.Decode(&want) == nil
		for _, s := range []*Scanner{Over(text), Open(&source.Input{Reader: iotest.OneByteReader(bytes.NewReader(text))})} {
			got := decode(s)
			if err := s.Finish(); (err == nil) != valid {
				t.Fatalf("got %v, but valid is %t", err, valid)
			}
			if valid && utf8.Valid(text) && !reflect.DeepEqual(got, want) {
				t.Fatalf("got %#v, want %#v", got, want)
			}
		}
		s := Over(text)
		if s.Skip(); (s.Finish() == nil) != valid {
			t.Fatalf("skipping disagrees: valid is %t", valid)
		}
	})
}

func TestEveryCutIsAnUnexpectedEnd(t *testing.T) {
	const whole = `{"a":[12.5,true,null,"x\u00e9\n"],"b":{"c":[]}}`
	for size := range len(whole) {
		s := Over([]byte(whole[:size]))
		if decode(s); !errors.Is(s.Finish(), io.ErrUnexpectedEOF) {
			t.Errorf("%s is not taken as cut off", whole[:size])
		}
	}
}

func TestErrorsNameTheLineAndTheLimit(t *testing.T) {
	for text, want := range map[string]source.Damage{
		"{\n\"a\": 1\n\"b\": 2}":                       {Line: 3},
		strings.Repeat("[", maxDepth+2):                {Line: 1, Kind: result.OverLimit},
		"\n{\"" + strings.Repeat("k", 2<<20) + "\":1}": {Line: 2, Kind: result.OverLimit},
	} {
		s := Open(&source.Input{Reader: strings.NewReader(text)})
		s.Skip()
		if got, ok := errors.AsType[*source.Damage](s.Finish()); !ok || got.Line != want.Line || got.Kind != want.Kind {
			t.Errorf("%.20q gives %+v, want %+v", text, got, want)
		}
	}
}
