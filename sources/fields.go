package sources

import (
	"slices"

	"paperpipe/sources/internal/layout"
)

// ExtraPrefix starts the name, in Options.Fields, of a value that is carried through in Paper.Extra.
const ExtraPrefix = layout.ExtraPrefix

// Keep turns NAME or NAME=PATH, as --keep takes them, into an entry of Options.Fields.
func Keep(argument string) (name, path string, err error) { return layout.Keep(argument) }

// IDKeys lists the keys of a record that may hold its id, best first.
func IDKeys() []string { return slices.Clone(layout.IDKeys) }
