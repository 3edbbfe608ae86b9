package language

import (
	"unicode"
	"unicode/utf8"

	englishwords "paperpipe/stages/internal/english"
)

// englishVocabulary returns by how many words the ordinary words of a short text are English
// rather than not, or 0 unless most are. Names say nothing of the language, so it leaves out
// capitalised words, the "de" of "de Rham" and the second word of "Carabus mineiro".
func englishVocabulary(texts []string) int {
	known, unknown := 0, 0
	for _, s := range texts {
		afterGenus, previous := false, uint64(0)
		for w := (word{}); w.next(s); previous = w.key {
			spelling := s[w.start:w.end]
			isEnglish := w.script == latin && len(spelling) == w.letters && englishwords.IsWord(spelling)
			lanes := functionWords.find(w.key)
			foreign := lanes.get(foreignLane) > 0
			capitalised := startsWithCapital(spelling)
			switch {
			case (nameParticles[spelling] || foreign && capitalised && w.start > 1) && w.end < len(s) && startsWithCapital(s[w.end+1:]):
			case foreign && !alsoEnglish[spelling]:
				unknown += 2
			case foreign, capitalised, w.key == previous, afterGenus && !isEnglish, taxonomicAbbreviations[spelling]:
			case isEnglish && (w.letters >= 4 || lanes.get(0) > 0):
				known++
			case !isEnglish:
				unknown++
			}
			afterGenus = capitalised && w.letters == len(spelling) && (!isEnglish || w.start > 0 && spelling[w.letters-1] == 'a')
		}
	}
	if known < 3 || known < 3*unknown {
		return 0
	}
	return known - unknown
}

func startsWithCapital(s string) bool {
	r, _ := utf8.DecodeRuneInString(s)
	return unicode.IsUpper(r)
}

var (
	nameParticles = map[string]bool{
		"de": true, "del": true, "della": true, "di": true, "da": true, "do": true, "das": true, "dos": true, "du": true,
		"la": true, "le": true, "van": true, "von": true, "der": true, "al": true, "el": true,
	}
	alsoEnglish            = map[string]bool{"per": true, "et": true, "al": true, "non": true, "ex": true}
	taxonomicAbbreviations = map[string]bool{"sp": true, "spp": true, "nov": true, "subsp": true, "ssp": true, "gen": true, "comb": true, "syn": true}
)
