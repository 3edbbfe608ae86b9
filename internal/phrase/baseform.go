package phrase

import (
	"regexp"
	"strings"
	"unicode"

	"paperpipe/internal/phrase/memo"
	"paperpipe/internal/phrase/names"
)

// baseForms has each word as a key spells it. Stored tables hold keys, so a
// change here needs a migration of theirs.
var baseForms = memo.New(func(written string) string {
	if base := names.SingularAcronym(written); base != written {
		return spellGreek(fold(base))
	}
	return american(singular(spellGreek(fold(written))))
})

// singular takes the plural ending off a folded word.
func singular(word string) string {
	if notPlural[word] || len(word) <= 3 && word != "men" {
		return word
	}
	// An irregular plural of some length also ends compounds: "cyanobacteria".
	const shortestEnding = 5
	for i := 0; i == 0 || i <= len(word)-shortestEnding; i++ {
		if one, ok := irregular[word[i:]]; ok {
			return word[:i] + one
		}
	}
	for _, rule := range pluralRules {
		if base, ok := strings.CutSuffix(word, rule[0]); ok {
			return base + rule[1]
		}
	}
	return word
}

// pluralRules replace an ending. The first that fits holds.
var pluralRules = pairsOf(`ss:ss us:us is:is sses:ss xes:x zzes:zz shes:sh
	eaches:each oaches:oach taches:tach aches:ache niches:niche lanches:lanche ches:ch
	lyses:lysis theses:thesis gnoses:gnosis onoses:onosis enoses:enosis mboses:mbosis omoses:omosis choses:chosis ioses:iosis
	atoes:ato itoes:ito eroes:ero anoes:ano choes:cho goes:go adoes:ado aloes:alo
	ookies:ookie ovies:ovie alories:alorie airies:airie elfies:elfie ombies:ombie species:species series:series ies:y
	eae:eae dae:dae iae:iae ae:a s:`)

var irregular = func() map[string]string {
	singulars := map[string]string{}
	for _, pair := range pairsOf(irregularPlurals) {
		singulars[pair[0]] = pair[1]
	}
	return singulars
}()

var notPlural = set(notPlurals + ` news diabetes herpes rabies caries scabies measles lens bias alias atlas canvas pancreas chaos
	mars bayes goods humanities`)

func pairsOf(list string) (pairs [][2]string) {
	for pair := range strings.FieldsSeq(list) {
		from, to, _ := strings.Cut(pair, ":")
		pairs = append(pairs, [2]string{from, to})
	}
	return pairs
}

func replacerOf(list string) *strings.Replacer {
	var flat []string
	for _, pair := range pairsOf(list) {
		flat = append(flat, pair[:]...)
	}
	return strings.NewReplacer(flat...)
}

// american respells a folded word in the singular.
func american(word string) string {
	word = strings.TrimSuffix(britishParts.Replace(word+"$"), "$")
	if (strings.Contains(word, "is") || strings.Contains(word, "lys")) && !alwaysIse.MatchString(word) {
		word = britishIse.ReplaceAllString(word, "${1}z$2")
	}
	return word
}

var (
	britishIse = regexp.MustCompile(`(..[bcdghlmnrstxy]i|[a-z]ly|^ioni)s(e|ed|er|ing|able|ation|ational)$`)
	alwaysIse  = regexp.MustCompile(`(exerc|prec|conc|exc|inc|prom|prem|pr|expert|advert|franch)is`)

	// britishParts are replaced wherever they stand in a word, or with "$" at its end.
	britishParts = replacerOf(`colour:color haviour:havior tumour:tumor labour:labor avour:avor honour:honor humour:humor
		neighbour:neighbor odour:odor vapour:vapor harbour:harbor rumour:rumor igour:igor armour:armor
		centred:centered centre:center metre$:meter litre$:liter fibre:fiber theatre:theater calibre:caliber titre$:titer
		goitre:goiter manoeuvre$:maneuver manoeuvr:maneuver
		aem:em paed:ped oesoph:esoph oestr:estr oedem:edem foet:fet aetio:etio aesth:esth gynaec:gynec rrhoe:rrhe pnoe:pne
		coeliac:celiac faec:fec caes:ces caec:cec palaeo:paleo archaeo:archeo mediaev:mediev homoeo:homeo leuco:leuko
		modell:model labell:label signall:signal counsell:counsel travell:travel tunnell:tunnel channell:channel fuell:fuel
		levell:level cancelled:canceled cancelling:canceling jewellery:jewelry enrolment:enrollment fulfilment:fulfillment
		sulph:sulf aluminium:aluminum programme$:program ageing:aging grey:gray defence:defense offence:offense licence:license
		logue$:log tyre$:tire mould:mold moult:molt plough:plow sceptic:skeptic judgement:judgment artefact:artifact
		aeroplane:airplane aerofoil:airfoil yoghurt:yogurt disc$:disk practise$:practice`)
)

var greekNames = replacerOf(`α:alpha β:beta γ:gamma δ:delta ε:epsilon ζ:zeta η:eta θ:theta κ:kappa λ:lambda μ:mu ν:nu π:pi ρ:rho
	σ:sigma τ:tau φ:phi χ:chi ψ:psi ω:omega`)

// spellGreek names the Greek letters of a symbol such as "tnfα". It leaves a Greek word alone.
func spellGreek(word string) string {
	letters := 0
	for _, r := range word {
		if r > unicode.MaxASCII && unicode.Is(unicode.Greek, r) {
			letters++
		}
	}
	if letters == 0 || letters > 2 {
		return word
	}
	return greekNames.Replace(word)
}
