package score

import "fmt"

// warning is something about the input that moves a score unseen.
type warning int

const (
	// Accidents of the authors' script.
	emptyPrediction warning = iota
	emptyGold
	peosScored
	oddSpace
	oddDigit
	underscore
	stemmedTwice

	// Rules of both protocols.
	tooMany
	goldErased
)

const strictAdvice = "--protocol strict "

var warnings = [...]struct{ what, advice string }{
	emptyPrediction: {"Empty phrases, as from a blank line or a stray ';', count as predictions", strictAdvice + "drops them"},
	emptyGold:       {"Empty phrases, as from a blank line or a stray ';', count as gold", strictAdvice + "drops them"},
	peosScored:      {"The mark <peos> is scored as a phrase", strictAdvice + "drops it"},
	oddSpace:        {"A doubled space or a tab can keep a phrase from matching", strictAdvice + "reads it as one space"},
	oddDigit:        {"A number mark that is not spelt [digit] is read as ordinary text", strictAdvice + "respells it"},
	underscore:      {"A phrase is dropped as a repeat of one that differs by '_' for a space", strictAdvice + "keeps both"},
	stemmedTwice:    {"Gold that is already stemmed is stemmed again and no longer matches", strictAdvice + "stems it once"},
	tooMany:         {fmt.Sprintf("Predictions after a document's first %d are not scored", maxPredictions), "put the best first"},
	goldErased:      {"Gold phrases with nothing left after normalising are not scored", "kp20k keeps only ASCII, so score other scripts from tokenised files"},
}

// tally counts the phrases that met one warning.
type tally struct {
	count int
	first string // where
}

// Warnings returns a sentence for each accident or limit that was met, with how
// often and where in the gold it was first.
func (t *Totals) Warnings() []string {
	var sentences []string
	for w, met := range t.met {
		if met.count == 0 {
			continue
		}
		times := fmt.Sprintf("%d times, first", met.count)
		if met.count == 1 {
			times = "once,"
		}
		sentences = append(sentences, fmt.Sprintf("%s (%s at %s); %s.", warnings[w].what, times, met.first, warnings[w].advice))
	}
	return sentences
}

func (d *Document) place() string {
	if d.file == "" {
		return fmt.Sprintf("document %q", d.id)
	}
	return fmt.Sprintf("%s line %d", d.file, d.line)
}
