package merge

import "github.com/repmerge/repmerge/result"

// KeyOf is the key that merging gives to a test with these names, from no runner in particular.
func KeyOf(id result.Identity) result.Hash {
	return new(keyMaker).key(&result.Test{Identity: id})
}
