package dedup

import (
	"slices"
	"strings"

	"paperpipe/stages/internal/text"
)

// outline is what a paper has in common with its edition in a tokenised test
// set, which has lost case, punctuation and numbers.
type outline struct {
	title    uint64 // a hash of the title's letters; 0 if it has none
	numbers  uint64 // a hash of the title's numbers; 0 if it has none
	topical  int    // how many of the title's words say what the paper is about
	shingles []uint32
}

// newOutline appends the shingles, in the order of the text, to buffer.
func newOutline(title, abstract string, buffer []uint32) outline {
	title, abstract = text.Fold(title), text.Fold(abstract)
	o := outline{shingles: appendShingles(appendShingles(buffer, title), abstract)}
	for w := range words(title) {
		if isDigits(w) {
			o.numbers = mix(o.numbers + w.hash)
		}
		if isDigits(w) || isMarker(w) {
			continue
		}
		for i := range len(w.text) {
			o.title = extend(o.title, rune(asciiLower[w.text[i]]))
		}
		if len(w.text) > 1 && !isNumber(w) && !genericWords[w.hash] {
			o.topical++
		}
	}
	return o
}

func appendShingles(shingles []uint32, s string) []uint32 {
	var sh shingler
	for w := range words(s) {
		if !isDigits(w) && !isMarker(w) {
			shingles = append(shingles, uint32(sh.next(w.hash)))
		}
	}
	return shingles
}

func isDigits(w word) bool { return w.text[0] <= '9' && strings.Trim(w.text, "0123456789") == "" }

func isNumber(w word) bool { return w.text[0]-'0' < 10 || numberWords[w.hash] }

var numberWords = hashesOf(`i ii iii iv v vi vii viii ix first second third fourth fifth sixth seventh eighth ninth tenth`)

// isMarker reports whether w is what tokenised sets have for a number or an unknown word.
func isMarker(w word) bool { return w.hash == digitMarker || w.hash == unknownMarker }

var digitMarker, unknownMarker = hashOf("digit"), hashOf("unk")

func hashOf(lower string) (hash uint64) {
	for _, r := range lower {
		hash = extend(hash, r)
	}
	return hash
}

// genericWords make up the titles that unrelated papers share.
var genericWords = hashesOf(`a an the of and or to in on for from with by at as is are this our about
	introduction editorial editor editors guest preface foreword letter letters reply response comment comments commentary
	erratum errata corrigendum correction corrections addendum retraction note notes notice book books review reviews
	special issue section chapter part volume abstract abstracts summary overview conclusion conclusions discussion
	message chair chairs program general president welcome keynote invited talk address panel session sessions poster
	tutorial workshop conference symposium proceedings meeting annual international report reports case news
	announcement announcements call papers paper author authors index contents table front back matter cover board
	list reviewers acknowledgment acknowledgments acknowledgement acknowledgements obituary memoriam untitled title no
	new recent research articles article publications received information instructions opening closing remarks`)

// sortShingles turns the shingles into a sorted set.
func (o *outline) sortShingles() {
	slices.Sort(o.shingles)
	o.shingles = slices.Compact(o.shingles)
}

// countShared returns the size of the intersection of two sorted lists.
func countShared[T uint16 | uint32](a, b []T) (n int) {
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0] < b[0]:
			a = a[1:]
		case a[0] > b[0]:
			b = b[1:]
		default:
			a, b, n = a[1:], b[1:], n+1
		}
	}
	return n
}
