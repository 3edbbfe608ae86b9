package score

import "math"

// The groups of phrases, which are scored apart.
const (
	present = iota
	absent
	all
)

// The cut-offs. M is the number of predictions in the group, O of gold phrases.
const (
	at5 = iota
	at10
	atM
	atO
)

var (
	groupNames  = [...]string{present: "present", absent: "absent", all: "all"}
	cutOffNames = [...]string{at5: "@5", at10: "@10", atM: "@M", atO: "@O"}
)

// Measures are the scores of one group at one cut-off, each from 0 to 1.
type Measures struct {
	Precision float64 `json:"precision"`
	Recall    float64 `json:"recall"`
	F1        float64 `json:"f1"`
	MAP       float64 `json:"map"`
	NDCG      float64 `json:"ndcg"`
}

type group struct {
	gold, predictions int
	at                [len(cutOffNames)]result
}

type result struct {
	hits int
	Measures
}

// inGroup returns the stems of the phrases that belong to group g.
func inGroup(phrases []keyphrase, g int) []string {
	var stems []string
	for _, k := range phrases {
		if g == all || k.present == (g == present) {
			stems = append(stems, k.stems)
		}
	}
	return stems
}

func scoreGroup(gold, predictions []string) group {
	wanted := make(map[string]bool, len(gold))
	for _, stems := range gold {
		wanted[stems] = true
	}
	var hitRanks []int
	for i, stems := range predictions {
		if wanted[stems] {
			hitRanks = append(hitRanks, i+1)
		}
	}
	g := group{gold: len(gold), predictions: len(predictions)}
	for c, k := range [...]int{at5: 5, at10: 10, atM: len(predictions), atO: len(gold)} {
		g.at[c] = measure(hitRanks, k, len(gold))
	}
	return g
}

// measure scores the first k predictions. Precision divides by k even if there
// are fewer. NDCG's ideal is the same list with its hits moved to the front.
func measure(hitRanks []int, k, gold int) result {
	var hits int
	var precisions, gain, ideal float64
	for i, rank := range hitRanks[:min(k, len(hitRanks))] {
		ideal += 1 / math.Log2(float64(i+2))
		if rank <= k {
			hits++
			precisions += float64(hits) / float64(rank)
			gain += 1 / math.Log2(float64(rank+1))
		}
	}
	precision, recall := ratio(hits, k), ratio(hits, gold)
	return result{hits, Measures{
		Precision: precision, Recall: recall, F1: f1(precision, recall),
		MAP: ratio(precisions, float64(gold)), NDCG: ratio(gain, ideal),
	}}
}

func f1(precision, recall float64) float64 {
	return ratio(2*precision*recall, precision+recall)
}

// ratio divides, and gives 0 for a zero divisor.
func ratio[T int | float64](a, b T) float64 {
	if b == 0 {
		return 0
	}
	return float64(a) / float64(b)
}
