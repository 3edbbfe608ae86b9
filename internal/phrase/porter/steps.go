package porter

type rule struct{ suffix, replacement string }

// rules holds the rules of one step by the last letter of their suffix.
type rules [26][]rule

func newRules(list ...rule) *rules {
	var rs rules
	for _, r := range list {
		last := r.suffix[len(r.suffix)-1] - 'a'
		rs[last] = append(rs[last], r)
	}
	return &rs
}

// apply uses the first rule whose suffix matches, provided that the stem's
// measure is above the given one. If it is not, no later rule is tried.
func (rs *rules) apply(w letters, above int) letters {
	last := w[len(w)-1]
	if last < 'a' || last > 'z' {
		return w
	}
	for _, r := range rs[last-'a'] {
		if !w.endsWith(r.suffix) {
			continue
		}
		if stem := w.drop(len(r.suffix)); stem.measure() > above {
			return append(stem, r.replacement...)
		}
		break
	}
	return w
}

var (
	step2Rules = newRules([]rule{
		{"ational", "ate"}, {"tional", "tion"}, {"enci", "ence"}, {"anci", "ance"}, {"izer", "ize"},
		{"bli", "ble"}, {"entli", "ent"}, {"eli", "e"}, {"ousli", "ous"}, {"ization", "ize"},
		{"ation", "ate"}, {"ator", "ate"}, {"alism", "al"}, {"iveness", "ive"}, {"fulness", "ful"},
		{"ousness", "ous"}, {"aliti", "al"}, {"iviti", "ive"}, {"biliti", "ble"}, {"fulli", "ful"},
	}...)
	step3Rules = newRules([]rule{
		{"icate", "ic"}, {"ative", ""}, {"alize", "al"}, {"iciti", "ic"}, {"ical", "ic"}, {"ful", ""}, {"ness", ""},
	}...)
	step4Rules = newRules([]rule{
		{"al", ""}, {"ance", ""}, {"ence", ""}, {"er", ""}, {"ic", ""}, {"able", ""}, {"ible", ""},
		{"ant", ""}, {"ement", ""}, {"ment", ""}, {"ent", ""}, {"ou", ""}, {"ism", ""}, {"ate", ""},
		{"iti", ""}, {"ous", ""}, {"ive", ""}, {"ize", ""},
	}...)
)

// step1a removes plural endings.
func step1a(w letters) letters {
	switch {
	case w.endsWith("sses"), w.endsWith("ies") && len(w) != 4:
		return w.drop(2)
	case w.endsWith("s") && !w.endsWith("ss"):
		return w.drop(1)
	}
	return w
}

// step1b removes -ed and -ing.
func step1b(w letters) letters {
	switch {
	case w.endsWith("ied") && len(w) == 4:
		return w.drop(1)
	case w.endsWith("ied"):
		return w.drop(2)
	case w.endsWith("eed"):
		if w.drop(3).measure() > 0 {
			return w.drop(1)
		}
	case w.endsWith("ed") && w.drop(2).hasVowel():
		return mendStem(w.drop(2))
	case w.endsWith("ing") && w.drop(3).hasVowel():
		return mendStem(w.drop(3))
	}
	return w
}

// mendStem undoes the change of spelling that came with -ed or -ing.
func mendStem(w letters) letters {
	switch {
	case w.endsWith("at"), w.endsWith("bl"), w.endsWith("iz"):
		return append(w, 'e')
	case w.endsDoubleConsonant():
		if last := w[len(w)-1]; last != 'l' && last != 's' && last != 'z' {
			return w.drop(1)
		}
	case w.endsWith("*d"): // NLTK matches its name for a double consonant as a suffix too
		return append(w.drop(2), 'd')
	case w.measure() == 1 && w.endsShortSyllable():
		return append(w, 'e')
	}
	return w
}

func step1c(w letters) letters {
	if n := len(w); n > 2 && w[n-1] == 'y' && w.consonant(n-2) {
		w[n-1] = 'i'
	}
	return w
}

func step2(w letters) letters {
	switch {
	case w.endsWith("alli") && w.drop(4).measure() > 0:
		w = w.drop(2)
	case w.endsWith("logi") && w.drop(3).measure() > 0:
		return w.drop(1)
	}
	return step2Rules.apply(w, 0)
}

func step3(w letters) letters { return step3Rules.apply(w, 0) }

func step4(w letters) letters {
	if (w.endsWith("sion") || w.endsWith("tion")) && w.drop(3).measure() > 1 {
		return w.drop(3)
	}
	return step4Rules.apply(w, 1)
}

// step5 removes a final e, and the second of two final l's.
func step5(w letters) letters {
	if w.endsWith("e") {
		stem := w.drop(1)
		if m := stem.measure(); m > 1 || m == 1 && !stem.endsShortSyllable() {
			w = stem
		}
	}
	if w.endsWith("ll") && w.drop(1).measure() > 1 {
		return w.drop(1)
	}
	return w
}
