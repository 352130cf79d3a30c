package result

import "strings"

// InVariant says whether name is the test's variant or a part of it: linux/chromium is in both.
func (id *Identity) InVariant(name string) bool {
	return strings.Contains("/"+id.Variant+"/", "/"+name+"/")
}
