package merge

import (
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/repmerge/repmerge/result"
)

// signatureVersion seeds the hash. Signatures are stored, so raise it when the rules below change.
const signatureVersion = 1

// signature hashes a failure's type and the first two lines of its message, without colours and
// without the numbers and ids that differ from one occurrence to the next. It is 0 for no text.
func signature(failure *result.Failure) result.Hash {
	if failure.Type == "" && failure.Message == "" {
		return 0
	}
	const longest = 400
	text := append(make([]byte, 0, 2*longest), failure.Type...)
	lines := 0
	for line := range strings.Lines(failure.Message) {
		before := len(text)
		if text = appendShape(append(text, '\n'), line[:min(len(line), 4*longest)]); len(text) == before+1 {
			text = text[:before]
		} else if lines++; lines == 2 {
			break
		}
	}
	return result.Hash(xxh3.HashSeed(text[:min(len(text), longest)], signatureVersion))
}

func appendShape(text []byte, line string) []byte {
	for i := 0; i < len(line); {
		switch c := line[i]; {
		case c == 0x1b:
			for i++; i < len(line) && !isLetter(line[i]); {
				i++
			}
			i++
		case isLetter(c) || isDigit(c):
			start := i
			for i < len(line) && (isLetter(line[i]) || isDigit(line[i])) {
				i++
			}
			if word := line[start:i]; !isVariable(word) && (start == 0 || line[start-1] != '-' || !isHex(word) || len(word) != 4) {
				text = append(text, word...)
			} else if text = trimJoint(text); len(text) == 0 || text[len(text)-1] != '#' {
				text = append(text, '#')
			}
		default:
			if i++; c > ' ' {
				text = append(text, c)
			}
		}
	}
	return text
}

// trimJoint makes one value of the pieces of a decimal, an address, a date or a UUID.
func trimJoint(text []byte) []byte {
	if n := len(text); n > 0 && (text[n-1] == '-' || n > 1 && text[n-2] == '#' && strings.IndexByte(".,:", text[n-1]) >= 0) {
		return text[:n-1]
	}
	return text
}

func isVariable(word string) bool {
	return strings.ContainsAny(word, "0123456789") || len(word) >= 8 && isHex(word)
}

func isHex(word string) bool { return strings.Trim(word, "0123456789abcdefABCDEF") == "" }
func isLetter(c byte) bool   { return c|0x20 >= 'a' && c|0x20 <= 'z' }
func isDigit(c byte) bool    { return c >= '0' && c <= '9' }
