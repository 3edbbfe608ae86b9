package score

import (
	"cmp"
	"slices"
	"strings"
)

// maxSubsets bounds a list of subsets: news can have a category for every few articles.
const maxSubsets = 500

// Subset has the scores of the documents of one gold file or one field of study.
type Subset struct {
	Name      string `json:"name"`
	Documents int    `json:"documents"`
	Scores    Scores `json:"scores"`
}

// Breakdown is Totals that also sums each gold file and each field of study.
type Breakdown struct {
	Totals
	files, fields subsets
}

// Add counts a document once overall, once in its file, and once in each of its fields.
func (b *Breakdown) Add(d Document) {
	b.Totals.Add(d)
	b.files.add(d.file, d.file, d)
	for i, field := range d.fields {
		if !slices.ContainsFunc(d.fields[:i], func(earlier string) bool { return strings.EqualFold(earlier, field) }) {
			b.fields.add(strings.ToLower(field), field, d)
		}
	}
}

// Files returns the scores of each gold file.
func (b *Breakdown) Files() []Subset { return b.files.largest() }

// Fields returns the scores of each field of study. Names that differ only in case are one field.
func (b *Breakdown) Fields() []Subset { return b.fields.largest() }

type subsets map[string]*subset

type subset struct {
	name string // as first met
	Totals
}

func (s *subsets) add(key, name string, d Document) {
	if *s == nil {
		*s = subsets{}
	}
	if (*s)[key] == nil {
		(*s)[key] = &subset{name: name}
	}
	(*s)[key].Add(d)
}

// largest returns up to maxSubsets, in order of name.
func (s subsets) largest() (list []Subset) {
	for _, sub := range s {
		list = append(list, Subset{sub.name, sub.documents, sub.Scores()})
	}
	return Largest(list, maxSubsets)
}

// Largest returns the n subsets with the most documents, in order of name.
func Largest(list []Subset, n int) []Subset {
	byName := func(a, b Subset) int { return cmp.Compare(a.Name, b.Name) }
	list = slices.Clone(list)
	slices.SortFunc(list, func(a, b Subset) int { return cmp.Or(cmp.Compare(b.Documents, a.Documents), byName(a, b)) })
	list = list[:min(n, len(list))]
	slices.SortFunc(list, byName)
	return list
}
