package sources

import "fmt"

// Mistake is an error in the paths or options given, rather than in a file.
type Mistake string

func (m Mistake) Error() string { return string(m) }

func mistake(format string, args ...any) error { return Mistake(fmt.Sprintf(format, args...)) }
