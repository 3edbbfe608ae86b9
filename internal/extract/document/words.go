package document

import "strings"

// functionWords carry grammar rather than a subject.
var functionWords = WordSet(`
	a an the this that these those each every either neither some any no all both another other others such
	i me my we us our ours ourselves you your yours yourself he him his himself she her hers herself
	it its itself they them their theirs themselves who whom whose which what whatever whichever whoever
	someone anyone everyone something anything everything nothing none
	about above across after against along alongside amid among amongst around as at before behind below beneath
	beside besides between beyond by despite during except for from in inside into of off on onto out outside over
	per since than through throughout till to toward towards under unlike until up upon versus via vs with within without
	and or nor but so yet if unless because although though while whilst whereas whether
	when whenever where whereby wherein wherever why how
	am is are was were be been being have has had having do does did doing done
	can cannot could may might must shall should will would
	isn't aren't wasn't weren't don't doesn't didn't hasn't haven't hadn't can't couldn't won't wouldn't shouldn't n't
	i'm i've i'd i'll we're we've we'll you're you've you'll they're they've they'll he'd she'd
	not also too very quite rather just only even still already again ever never always often sometimes usually
	here there then now thus hence therefore thereby however moreover furthermore nevertheless nonetheless otherwise
	instead indeed perhaps almost namely respectively else
	more most less much many few several various
	e.g i.e e.g. i.e. etc et al al. cf mr mrs ms said says`)

// linkWords are the function words found inside terms: "quality of service".
var linkWords = WordSet(`of and for to in on the a as by with at from over per out up off all no`)

// fillers are too common to tell one text from another, though they may be
// part of a term, as in "first order logic".
var fillers = WordSet(`
	use used uses using show shows shown make makes made give gives given get gets take takes taken see seen
	become becomes became call called put keep go say seem seems well first last next former latter least
	one two three four five six seven eight nine ten hundred same own whole enough further together really
	due regarding paper propose proposes proposed`)

// compoundEnds are the hyphenated endings that leave a term whole when they
// are cut off: "CSMA" in "CSMA-based".
var compoundEnds = WordSet(`based driven aware oriented like related enabled specific dependent induced assisted
	aided guided centric inspired style type`)

// abbreviations end in a full stop that does not end the sentence.
var abbreviations = WordSet(`e.g i.e cf al vs fig eq ref no vol pp approx mr mrs ms dr prof st gen gov sen rep
	jan feb aug sept oct nov dec phys rev lett`)

// WordSet returns the words of a list parted by white space.
func WordSet(words string) map[string]bool {
	set := make(map[string]bool)
	for w := range strings.FieldsSeq(words) {
		set[w] = true
	}
	return set
}

// Filler reports whether t is a word that the unsupervised extractors treat as a stop word.
func (t *Token) Filler() bool { return t.filler }

// Link reports whether t is a function word that a term may hold.
func (t *Token) Link() bool { return t.link }

// markFunctionWords spares acronyms ("WHO", "IT") and the parts of hyphenated
// words ("on-line", "peer-to-peer").
func (d *Document) markFunctionWords() {
	for i := range d.Tokens {
		t := &d.Tokens[i]
		if t.Kind != Content || !t.function || t.InName {
			continue
		}
		s := Span{i, i + 1}
		before, after := d.Before(s), d.After(s)
		acronym := d.Cased && t.AllCapitals() && !before.AllCapitals() && !after.AllCapitals()
		label := t.Text == "A" && before.Kind == Content && before.Text == before.Lower && !after.Capitalised() // "annex A"
		if !acronym && !label && !after.InName && t.Joint != Hyphen && after.Joint != Hyphen {
			t.Kind = Function
		}
	}
}
