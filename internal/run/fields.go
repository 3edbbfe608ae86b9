package run

import (
	"maps"
	"slices"
	"strings"

	"paperpipe/paper"
	"paperpipe/sources"
)

// Keep adds the arguments of --keep to the field map.
func (o *Options) Keep(arguments []string) error {
	fields := map[string]string{}
	maps.Copy(fields, o.Fields)
	for _, argument := range arguments {
		name, path, err := sources.Keep(argument)
		if err != nil {
			return err
		}
		fields[name] = path
	}
	o.Fields = fields
	return sources.Options{Fields: fields}.Validate()
}

// FieldNames lists the first distinct fields of study of some records, as they are spelt.
type FieldNames []string

const maxFieldNames = 1000

// FieldNamesOf returns those of a batch.
func FieldNamesOf(b paper.Batch) (names FieldNames) {
	seen := map[string]bool{"": true}
	add := func(name string) {
		if !seen[name] && len(names) < maxFieldNames {
			seen[name], names = true, append(names, strings.Clone(name))
		}
	}
	for i := range b.Papers {
		for _, name := range b.Papers[i].Fields {
			add(name)
		}
	}
	for i := range b.Rejects {
		add(b.Rejects[i].FieldOfStudy)
	}
	return names
}

// Add takes in the names of later records.
func (f *FieldNames) Add(later FieldNames) {
	for _, name := range later {
		if len(*f) < maxFieldNames && !slices.Contains(*f, name) {
			*f = append(*f, name)
		}
	}
}
