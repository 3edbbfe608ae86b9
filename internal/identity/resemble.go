package identity

import (
	"slices"
	"strings"
	"unicode"

	"github.com/zeebo/xxh3"

	"paperpipe/paper"
)

// words holds the content words of a paper, and its abstract's pairs of
// neighbouring ones, as sorted sets of hashes.
type words struct{ title, abstract, pairs []uint64 }

var functionWords = strings.Fields(`a an and are as at be been but by can for from has have in is it its not of on or our
	than that the their these this to was we were which with`)

func newWords(p *paper.Paper) *words {
	abstract := contentWords(p.Abstract)
	var pairs []uint64
	for i := 1; i < len(abstract); i++ {
		pairs = append(pairs, abstract[i-1]*31+abstract[i])
	}
	return &words{set(contentWords(p.Title)), set(abstract), set(pairs)}
}

func contentWords(text string) (hashes []uint64) {
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r)
	}) {
		if runes := []rune(word); slices.ContainsFunc(runes, unspaced) {
			for i := 1; i < len(runes); i++ {
				hashes = append(hashes, xxh3.HashString(string(runes[i-1:i+1])))
			}
		} else if _, skip := slices.BinarySearch(functionWords, word); !skip {
			hashes = append(hashes, xxh3.HashString(word))
		}
	}
	return hashes
}

// unspaced reports whether a letter is of a script that has no spaces between words.
func unspaced(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

func set(hashes []uint64) []uint64 {
	slices.Sort(hashes)
	return slices.Compact(hashes)
}

// resemblance is 0 for papers whose titles and abstracts both differ, and grows with their likeness.
// A text also resembles one that it is a part of, such as itself cut short or given a subtitle.
func resemblance(a, b *words) float64 {
	title, titleInside := overlap(a.title, b.title, 2)
	abstract, _ := overlap(a.abstract, b.abstract, 0)
	_, abstractInside := overlap(a.pairs, b.pairs, 3)
	if title > 0.6 || titleInside == 1 || abstract >= 0.4 || abstractInside >= 0.7 {
		return title + abstract
	}
	return 0
}

// overlap returns the shared part of two sets' union, and of the smaller set if that has at least some size.
func overlap(a, b []uint64, least int) (ofUnion, ofSmaller float64) {
	shared := 0.0
	for _, hash := range a {
		if _, found := slices.BinarySearch(b, hash); found {
			shared++
		}
	}
	if shared == 0 {
		return 0, 0
	}
	if smaller := min(len(a), len(b)); smaller >= least {
		ofSmaller = shared / float64(smaller)
	}
	return shared / (float64(len(a)+len(b)) - shared), ofSmaller
}
