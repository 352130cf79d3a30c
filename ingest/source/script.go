package source

import "path"

// IsScript reports whether a name is that of a JavaScript or TypeScript file.
func IsScript(name string) bool {
	switch path.Ext(name) {
	case ".ts", ".js", ".tsx", ".jsx", ".mts", ".mjs", ".cts", ".cjs":
		return true
	}
	return false
}
