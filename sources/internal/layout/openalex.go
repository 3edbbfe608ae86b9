package layout

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"paperpipe/internal/identity"
	"paperpipe/internal/storage/rawjson"
	"paperpipe/paper"
)

const (
	// maxPosition bounds the positions in an inverted index, and their number.
	maxPosition = 1_000_000
	// maxAbstract bounds the text that an inverted index may stand for.
	maxAbstract = 16 << 20
)

// ErrTooLarge marks a record that is well formed and passes a limit.
var ErrTooLarge = errors.New("past the limit")

// openAlex is a work. Its keywords and concepts are a classifier's.
var openAlex = &layout{
	name: "OpenAlex works",
	keys: []string{"abstract_inverted_index", "display_name", "primary_location", "host_venue", "topics", "concepts", "ids"},
	matches: func(r Record) bool {
		id := string(r.Get("id"))
		return r.has("abstract_inverted_index") || strings.Contains(id, "openalex.org/W") || strings.Contains(id, `openalex.org\/W`)
	},
	columns: map[field][]string{goldField: nil, versionField: nil},
	read: func(r Record, p *paper.Paper) (err error) {
		if p.Title == "" {
			p.Title = r.Get("display_name").Text()
		}
		p.Venue = cmp.Or(label(r.at("primary_location.source")), label(r.Get("host_venue")), p.Venue)
		p.Fields = openAlexFields(r)
		p.PMID = cmp.Or(identity.PMID(r.Get("ids").Get("pmid").Text()), p.PMID)
		if isWorkID(p.ID) {
			p.Scheme = paper.SchemeOpenAlex
		}
		if index := r.Get("abstract_inverted_index"); !isEmpty(index) {
			p.Abstract, err = uninvert(index)
		}
		return err
	},
}

// openAlexFields gives the fields of a work's topics or, in older snapshots, its top-level concepts.
func openAlexFields(r Record) []string {
	var fields []string
	r.Get("topics").Elements(func(topic rawjson.Value) {
		if name := label(topic.Get("field")); name != "" {
			fields = append(fields, name)
		}
	})
	if len(fields) == 0 {
		r.Get("concepts").Elements(func(concept rawjson.Value) {
			if level, ok := concept.Get("level").Int(); ok && level == 0 {
				fields = append(fields, label(concept))
			}
		})
	}
	return distinct(fields)
}

var errIndex = errors.New("abstract_inverted_index does not map words to lists of positions")

// uninvert sorts the words by position, so a gap costs nothing.
func uninvert(index rawjson.Value) (text string, err error) {
	if index.Kind() == rawjson.String { // as tables hold it
		inner := strings.TrimSpace(index.Text())
		if end, err := rawjson.Prefix(inner); err != nil || end < len(inner) {
			return "", errIndex
		}
		index = rawjson.Value(inner)
	}
	if kind := index.Kind(); kind != rawjson.Map && kind != rawjson.Null {
		return "", errIndex
	}
	var words []string
	var places []uint64 // position, then index into words
	size := 0
	index.Members(func(word string, positions rawjson.Value) {
		if kind := positions.Kind(); kind != rawjson.List && kind != rawjson.Null {
			err = errIndex
		}
		positions.Elements(func(v rawjson.Value) {
			switch position, ok := v.Int(); {
			case !ok || position < 0:
				err = errIndex
			case position > maxPosition || len(places) > maxPosition || size > maxAbstract:
				err = fmt.Errorf("abstract_inverted_index is %w of %d positions or %d MiB of text", ErrTooLarge, maxPosition, maxAbstract>>20)
			default:
				places = append(places, uint64(position)<<32|uint64(len(words)))
				words = append(words, word)
				size += len(word) + 1
			}
		})
	})
	if err != nil {
		return "", err
	}
	slices.Sort(places)
	var b strings.Builder
	b.Grow(size)
	for i, place := range places {
		if i > 0 {
			b.WriteByte(' ')
		}
		b.WriteString(words[uint32(place)])
	}
	return b.String(), nil
}
