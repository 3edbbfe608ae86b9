package score

import "slices"

// Totals sums the scores of a collection in constant memory. The zero value is
// ready. Add documents in one order to get the same last digits every time.
type Totals struct {
	documents   int
	sums        [len(groupNames)][len(cutOffNames)]Measures
	gold        goldCounts
	met         [len(warnings)]tally
	normalisers []string
}

// Add counts one document.
func (t *Totals) Add(d Document) {
	t.documents++
	for g := range t.sums {
		for c, r := range d.groups[g].at {
			sum := &t.sums[g][c]
			sum.Precision += r.Precision
			sum.Recall += r.Recall
			sum.MAP += r.MAP
			sum.NDCG += r.NDCG
		}
	}
	t.gold.phrases += d.gold.phrases
	t.gold.absent += d.gold.absent
	t.gold.words += d.gold.words
	for w, n := range d.met {
		if n > 0 && t.met[w].count == 0 {
			t.met[w].first = d.place()
		}
		t.met[w].count += n
	}
	if name := d.normaliser.Name(); !slices.Contains(t.normalisers, name) {
		t.normalisers = append(t.normalisers, name)
	}
}

// Scores maps a group ("present", "absent" or "all") and then a cut-off ("@5",
// "@10", "@M" or "@O") to its measures.
type Scores map[string]map[string]Measures

// Scores returns the means over all documents, or nil if there were none. F1 is
// that of mean precision and mean recall, not the mean of the documents' F1.
func (t *Totals) Scores() Scores {
	if t.documents == 0 {
		return nil
	}
	n := float64(t.documents)
	scores := Scores{}
	for g, name := range groupNames {
		scores[name] = map[string]Measures{}
		for c, sum := range t.sums[g] {
			precision, recall := sum.Precision/n, sum.Recall/n
			scores[name][cutOffNames[c]] = Measures{
				Precision: precision, Recall: recall, F1: f1(precision, recall), MAP: sum.MAP / n, NDCG: sum.NDCG / n,
			}
		}
	}
	return scores
}

// Statistics describes a labelled data set, as Table 6 of the paper does.
// Repeated gold phrases count; empty ones and <peos> do not.
type Statistics struct {
	Documents             int     `json:"documents"`
	KeyphrasesPerDocument float64 `json:"keyphrases_per_document"`
	AbsentPercent         float64 `json:"absent_percent"`
	WordsPerKeyphrase     float64 `json:"words_per_keyphrase"`
}

// Statistics describes the gold of the documents added so far.
func (t *Totals) Statistics() Statistics {
	return Statistics{
		Documents:             t.documents,
		KeyphrasesPerDocument: ratio(t.gold.phrases, t.documents),
		AbsentPercent:         100 * ratio(t.gold.absent, t.gold.phrases),
		WordsPerKeyphrase:     ratio(t.gold.words, t.gold.phrases),
	}
}

// Normalisers names the normalisers that the documents went through, sorted.
func (t *Totals) Normalisers() []string {
	return slices.Sorted(slices.Values(t.normalisers))
}
