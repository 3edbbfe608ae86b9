package language

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/abadojack/whatlanggo"
	iso "golang.org/x/text/language"
)

// Parse returns a code as Detect would write it. It takes Any, and ISO 639-1 or
// 639-3 codes in any case, with or without a region. A language that Detect
// cannot name is an error, since asking for it would reject every paper.
func Parse(code string) (string, error) {
	name := strings.ToLower(strings.TrimSpace(code))
	if name == Any {
		return Any, nil
	}
	name, _, _ = strings.Cut(strings.ReplaceAll(name, "_", "-"), "-")
	if name = canonical(name); known[name] {
		return name, nil
	}
	return "", fmt.Errorf("unknown language %q: give %q or one of %s",
		code, Any, strings.Join(slices.Sorted(maps.Keys(known)), " "))
}

// canonical shortens a code to two letters where ISO 639-1 has the language.
func canonical(code string) string {
	if alias, ok := aliases[code]; ok {
		return alias
	}
	if base, err := iso.ParseBase(code); err == nil {
		return base.String()
	}
	return code
}

// aliases maps languages to the macrolanguage that holds their two-letter code,
// and mends the codes that x/text gives in another form.
var aliases = map[string]string{
	"arb": "ar", "azj": "az", "cmn": "zh", "pes": "fa", "ydd": "yi", "tgl": "tl", "heb": "he", "yid": "yi", "no": "nb", "nor": "nb",
}

// trigramCodes holds our code for each language of the trigram library.
var trigramCodes = func() map[whatlanggo.Lang]string {
	codes := map[whatlanggo.Lang]string{}
	for lang := range whatlanggo.Langs {
		codes[lang] = canonical(lang.Iso6393())
	}
	return codes
}()

var trigramLanguages = func() map[string]whatlanggo.Lang {
	languages := map[string]whatlanggo.Lang{}
	for lang, code := range trigramCodes {
		languages[code] = lang
	}
	return languages
}()

var known = func() map[string]bool {
	codes := map[string]bool{}
	for code := range trigramLanguages {
		codes[code] = true
	}
	for _, l := range lexicons {
		codes[l.code] = true
	}
	return codes
}()
