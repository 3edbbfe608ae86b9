package language

import "math"

// tally counts the evidence in a text.
type tally struct {
	// size is the amount of text in each script, in thirds of a word, since
	// scripts without spaces are counted by the letter.
	size [scriptCount]int
	// hits counts each language's function words, in the order of lexicons.
	hits [len(lexicons)]int
	// foreign counts the function words that English lacks.
	foreign int
	// accented counts the Latin words that are not ASCII.
	accented int
}

func (t *tally) add(s string) {
	var sum lanes
	n := 0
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
		sum.add(functionWords.find(w.key))
		if n++; n == math.MaxUint8 {
			t.addLanes(&sum)
			sum, n = lanes{}, 0
		}
	}
	t.addLanes(&sum)
}

// lead returns by how many function words a language is ahead of all others, which is negative
// if it is behind. Four words of a script count as one, for or against.
func (t *tally) lead(code string) int {
	s := t.script()
	byScript := (t.size[s] + 11) / 12
	if sole := soleLanguages[s]; sole == code {
		return byScript
	} else if sole != "" {
		return -byScript
	}
	if leader, hits, second := t.leader(s); leader == code {
		return hits - second
	}
	own, rival, known := 0, 0, false
	for i := range lexicons {
		switch l := &lexicons[i]; {
		case l.code == code && l.script != s:
			return -byScript
		case l.code == code:
			own, known = t.hits[i], true
		case l.script == s:
			rival = max(rival, t.hits[i])
		}
	}
	if !known && s == other {
		return byScript
	}
	return own - rival
}

// lanes has a byte for each of lexicons, and one more for the function words that English
// lacks. Adding them eight at a time costs less than a branch on whether a word is in any.
type lanes [5]uint64

const foreignLane = len(lexicons)

func (l *lanes) add(m *lanes) {
	l[0], l[1], l[2], l[3], l[4] = l[0]+m[0], l[1]+m[1], l[2]+m[2], l[3]+m[3], l[4]+m[4]
}

func (l *lanes) set(i int)     { l[i/8] |= 1 << (i % 8 * 8) }
func (l *lanes) get(i int) int { return int(uint8(l[i/8] >> (i % 8 * 8))) }

func (t *tally) addLanes(sum *lanes) {
	for i := range t.hits {
		t.hits[i] += sum.get(i)
	}
	t.foreign += sum.get(foreignLane)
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
	for i := range lexicons {
		switch l, n := &lexicons[i], t.hits[i]; {
		case l.script != s:
		case n > hits:
			code, hits, second = l.code, n, hits
		case n > second:
			second = n
		}
	}
	return code, hits, second
}

// notEnglish counts the function words that English lacks, and all words of other scripts.
func (t *tally) notEnglish() int { return t.foreign + t.words() - t.size[latin]/3 }

// mixed reports whether English and another language both have a fair share.
func (t *tally) mixed() bool {
	rest := t.foreign + (t.words()-t.size[latin]/3)/4
	return min(t.hits[0], rest)*4 > max(t.hits[0], rest)
}

// wordsPerHit is how rare function words may be in a text that is prose of their language.
const wordsPerHit = 12

// plain returns the language if the counts settle it, or else "".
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

// wordTable finds the languages of a function word by its key. It is open-addressed
// and sparse, so most words cost one probe, and small enough to stay in the processor's cache.
type wordTable struct {
	slots [1 << tableBits]uint16 // a word's number, or 0
	keys  []uint64               // by number
	lanes []lanes
}

const tableBits = 14

func (t *wordTable) slot(key uint64) *uint16 {
	for i := key * 0x9e3779b97f4a7c15 >> (64 - tableBits); ; i++ {
		slot := &t.slots[i%(1<<tableBits)]
		if min(t.keys[*slot]^key, uint64(*slot)) == 0 { // one branch for "found or empty"
			return slot
		}
	}
}

func (t *wordTable) find(key uint64) *lanes { return &t.lanes[*t.slot(key)] }

var functionWords = func() *wordTable {
	t := &wordTable{keys: make([]uint64, 1), lanes: make([]lanes, 1)}
	for i, l := range lexicons {
		for w := (word{}); w.next(l.words); {
			if slot := t.slot(w.key); *slot == 0 {
				*slot = uint16(len(t.keys))
				t.keys, t.lanes = append(t.keys, w.key), append(t.lanes, lanes{})
			}
			found := t.find(w.key)
			if found.set(i); found.get(0) == 0 {
				found.set(foreignLane)
			}
		}
	}
	return t
}()
