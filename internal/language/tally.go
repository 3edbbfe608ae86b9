package language

import "math/bits"

// tally counts the evidence in a text.
type tally struct {
	// size is the amount of text in each script, in thirds of a word, since
	// scripts without spaces are counted by the letter.
	size [scriptCount]int
	// hits counts each language's function words, in the order of lexicons.
	hits [64]int
	// foreign counts the function words that English lacks.
	foreign int
	// accented counts the Latin words that are not ASCII.
	accented int
}

func (t *tally) add(s string) {
	for w := (word{}); w.next(s); {
		switch w.script {
		case han:
			t.size[han] += 2 * w.letters
		case kana, thai:
			t.size[w.script] += w.letters
		case other:
			t.size[other] += max(3, w.letters/2)
		default:
			t.size[w.script] += 3
		}
		if w.script == latin && w.end-w.start > w.letters {
			t.accented++
		}
		languages := functionWords.find(w.key)
		if languages != 0 && languages&1 == 0 {
			t.foreign++
		}
		for ; languages != 0; languages &= languages - 1 {
			t.hits[bits.TrailingZeros64(languages)]++
		}
	}
}

func (t *tally) words() int {
	sum := 0
	for _, size := range t.size {
		sum += size
	}
	return sum / 3
}

// script returns the script of most of the text. Latin needs a clear lead,
// because papers in every language are strewn with Latin terms.
func (t *tally) script() script {
	size := t.size
	if size[kana]*20 > size[han] { // Japanese mixes the two
		size[kana], size[han] = size[kana]+size[han], 0
	}
	best := han
	for s := han; s < scriptCount; s++ {
		if size[s] > size[best] {
			best = s
		}
	}
	lead := size[latin]
	if _, hits, _ := t.leader(latin); hits*3*10 < size[latin] { // terms, not sentences
		lead /= 3
	}
	if size[best] > lead {
		return best
	}
	return latin
}

// leader returns the language of a script that has the most hits, those hits, and the runner-up's.
func (t *tally) leader(s script) (code string, hits, second int) {
	for i, l := range lexicons {
		switch n := t.hits[i]; {
		case l.script != s:
		case n > hits:
			code, hits, second = l.code, n, hits
		case n > second:
			second = n
		}
	}
	return code, hits, second
}

// mixed reports whether English and another language both have a fair share.
func (t *tally) mixed() bool {
	rest := t.foreign + (t.words()-t.size[latin]/3)/4
	return min(t.hits[0], rest)*4 > max(t.hits[0], rest)
}

// wordsPerHit is how rare function words may be in a text that is prose of their language.
const wordsPerHit = 12

// plain returns the language if the counts leave no doubt, or else "".
func (t *tally) plain() string {
	s := t.script()
	if code := soleLanguages[s]; code != "" {
		return code
	}
	code, hits, second := t.leader(s)
	if hits*wordsPerHit >= t.size[s]/3 && hits-second >= max(3, hits/5) {
		return code
	}
	return ""
}

var soleLanguages = [scriptCount]string{han: "zh", kana: "ja", greek: "el", hangul: "ko", thai: "th"}

// wordTable maps the key of a function word to the set of its languages, a bit
// for each. It is open-addressed and sparse, so most words cost one probe.
type wordTable [1 << tableBits]struct{ key, languages uint64 }

const tableBits = 13

func (t *wordTable) slot(key uint64) int {
	i := int(key * 0x9e3779b97f4a7c15 >> (64 - tableBits))
	for t[i].key != key && t[i].key != 0 {
		i = (i + 1) % len(t)
	}
	return i
}

func (t *wordTable) find(key uint64) uint64 { return t[t.slot(key)].languages }

var functionWords = func() *wordTable {
	t := new(wordTable)
	for i, l := range lexicons {
		for w := (word{}); w.next(l.words); {
			entry := &t[t.slot(w.key)]
			entry.key, entry.languages = w.key, entry.languages|1<<i
		}
	}
	return t
}()
