package sources

import (
	"errors"
	"fmt"

	"paperpipe/sources/internal/layout"
)

// ErrUsage matches, with errors.Is, an error in the paths or options given rather than in a file.
var ErrUsage = errors.New("wrong paths or options")

type usageError string

func (e usageError) Error() string      { return string(e) }
func (usageError) Is(target error) bool { return target == ErrUsage }

func usagef(format string, args ...any) error { return usageError(fmt.Sprintf(format, args...)) }

// DamageError reports a file that could not be read to its end: it is cut off, corrupt,
// past a limit, or in no known format. The records before the fault have been given.
type DamageError struct {
	File         string
	LastGoodLine int64 // 0 if no record could be read
	Cause        error

	unknown bool // the file is intact and not understood
}

func (e *DamageError) Error() string {
	switch {
	case e.unknown:
		return fmt.Sprintf("%s: %v", e.File, e.Cause)
	case e.LastGoodLine == 0:
		return fmt.Sprintf("%s is damaged before its first record: %v", e.File, e.Cause)
	}
	return fmt.Sprintf("%s is damaged after line %d: %v", e.File, e.LastGoodLine, e.Cause)
}

// Unwrap returns the cause.
func (e *DamageError) Unwrap() error { return e.Cause }

// notUnderstood is the error for a file whose format or layout is not known. It stops
// Discover if the file was named itself. In a folder or an archive it costs only that file.
func notUnderstood(name string, cause error) error {
	return &DamageError{File: name, Cause: cause, unknown: true}
}

// damages keeps the first DamageError of several files, so that the others can still be read.
type damages struct{ first error }

// keep returns err unless it is a DamageError.
func (d *damages) keep(s *settings, err error) error {
	if _, ok := errors.AsType[*DamageError](err); !ok {
		return err
	}
	if d.first == nil {
		d.first = err
	} else {
		s.Log.Warn("another file could not be read", "error", err)
	}
	return nil
}

// Why a record is a reject.
var (
	errTooLarge = fmt.Errorf("the record is %w of %d MiB", layout.ErrTooLarge, maxRecord>>20)
	errBlank    = errors.New("the line is blank")
	errEncoding = errors.New("the text does not decode; name the file's encoding with --encoding, as in --encoding windows-1252")
)
