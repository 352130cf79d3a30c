// Package redact keeps credentials out of the messages of network libraries.
package redact

import "regexp"

// URLs removes the user, the password and the query from every URL in a message.
func URLs(message string) string {
	message = regexp.MustCompile(`://[^\s/"]*@`).ReplaceAllString(message, "://")
	return regexp.MustCompile(`(://[^\s?"]*)\?[^\s"]*[^\s":]`).ReplaceAllString(message, "$1")
}
