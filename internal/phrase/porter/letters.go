package porter

// letters is a word being stemmed, one byte to a character.
type letters []byte

func (w letters) endsWith(suffix string) bool {
	at := len(w) - len(suffix)
	return at >= 0 && w[at] == suffix[0] && string(w[at:]) == suffix
}

// drop returns w without its last n characters.
func (w letters) drop(n int) letters { return w[:len(w)-n] }

// isVowel says whether c is a vowel, given whether a consonant comes before it.
func isVowel(c byte, afterConsonant bool) bool {
	switch c {
	case 'a', 'e', 'i', 'o', 'u':
		return true
	case 'y':
		return afterConsonant
	}
	return false
}

func (w letters) consonant(i int) bool {
	start := i
	for start > 0 && w[start] == 'y' {
		start--
	}
	consonant := false
	for _, c := range w[start : i+1] {
		consonant = !isVowel(c, consonant)
	}
	return consonant
}

func (w letters) hasVowel() bool {
	for i, c := range w {
		if isVowel(c, i > 0) {
			return true
		}
	}
	return false
}

// measure counts the places where a consonant follows a vowel.
func (w letters) measure() int {
	m, consonant := 0, false
	for i, c := range w {
		next := !isVowel(c, consonant)
		if next && !consonant && i > 0 {
			m++
		}
		consonant = next
	}
	return m
}

func (w letters) endsDoubleConsonant() bool {
	n := len(w)
	return n >= 2 && w[n-1] == w[n-2] && w.consonant(n-1)
}

// endsShortSyllable is Porter's consonant-vowel-consonant test, which NLTK
// extends to two-letter stems.
func (w letters) endsShortSyllable() bool {
	n := len(w)
	if n < 2 || !w.consonant(n-1) || w.consonant(n-2) {
		return false
	}
	last := w[n-1]
	return n == 2 || w.consonant(n-3) && last != 'w' && last != 'x' && last != 'y'
}
