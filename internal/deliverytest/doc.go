// Package deliverytest holds the slow tests of how repmerge reaches its users: the installs, the
// release archive, and the CI recipes, whose shell steps it runs with the real Jest and git.
// "make test-delivery" installs the tools and runs them.
package deliverytest
