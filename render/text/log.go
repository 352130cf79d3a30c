package text

// Log is Line for text whose lines and spacing matter. Callers must put something before each line.
func Log(s string) string { return logCommand.Replace(Plain(s)) }
