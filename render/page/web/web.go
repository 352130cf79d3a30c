// Package web embeds the page's HTML templates, styles and scripts.
package web

import (
	"bufio"
	"embed"
	"errors"
	"io/fs"
	"strings"
	"sync"
)

// Files holds the folders beside this file. echarts/echarts.js is there only after make has built it.
//
//go:embed html css js/*.js all:echarts
var Files embed.FS

// Styles joins the style sheets.
var Styles = sync.OnceValue(func() string { return join("css/*.css") })

// WriteEnd writes the scripts and closes the document. The writer keeps any error for its Flush.
func WriteEnd(w *bufio.Writer) error {
	library, err := Files.Open("echarts/echarts.js")
	switch {
	case err == nil:
		_, _ = w.WriteString("<script>\n")
		_, _ = w.ReadFrom(library)
		_, _ = w.WriteString("</script>\n")
	case !errors.Is(err, fs.ErrNotExist):
		return err
	}
	_, err = w.WriteString("<script type=\"module\">\n" + script() + "start();\n</script>\n</body>\n</html>\n")
	return err
}

// script joins the modules into one, since a page on file:// cannot import any. So each import
// takes one line, top-level names are unique across the modules, and nothing runs before start.
func script() string {
	var joined strings.Builder
	for line := range strings.Lines(join("js/*.js")) {
		if !strings.HasPrefix(line, "import ") {
			joined.WriteString(strings.TrimPrefix(line, "export "))
		}
	}
	return joined.String()
}

func join(pattern string) string {
	var joined strings.Builder
	paths, _ := fs.Glob(Files, pattern) // the patterns are constant and the files embedded, so neither call fails
	for _, path := range paths {
		content, _ := Files.ReadFile(path)
		joined.Write(content)
	}
	return joined.String()
}
