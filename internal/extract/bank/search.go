package bank

import (
	"maps"
	"math"
	"slices"

	"paperpipe/internal/extract/document"
)

const (
	neighbours   = 80
	queryTerms   = 40
	leadPhrases  = 12  // of the text's phrases, how many bring up their companions
	papersLooked = 400 // of those that list a phrase
	maxPresent   = 100

	// How many absent phrases each kind of evidence puts before the model.
	byVotes, byCompany, byWords = 60, 25, 35

	nobody = -1
)

// search gathers the evidence on one paper. Its memory serves for the next.
type search struct {
	*Bank
	reading
	doc    *document.Document
	hidden int32 // a training paper to leave out, or nobody

	likeness  []likeness // by paper
	nearest   []uint32
	hasWord   []bool     // by term
	evidence  []evidence // by phrase
	touched   []int32    // the phrases that have any
	wordVotes map[document.Key]float32
	weightOf  map[document.Key]float32 // in the paper's vector
	acronyms  map[document.Key]bool    // the initials of the text's runs of words

	present, absent []int32
	rows            []float32
}

type likeness struct {
	cosine float32
	// Summed over the papers that list a phrase, share is the phrase's chance given one of the text's terms.
	share float32
}

type evidence struct {
	votes, voters          float32 // from the nearest papers
	bestVoter              float32 // 1 over the place of the nearest that lists it
	company, best          float32 // its chance given the text's phrases: the sum and the greatest
	current                float32 // its chance given the phrase in hand
	noted, present, chosen bool
}

func newSearch(b *Bank) *search {
	return &search{Bank: b, likeness: make([]likeness, b.Papers()), hasWord: make([]bool, len(b.terms)), evidence: make([]evidence, b.Phrases())}
}

// run finds the candidates for d, as if the paper hidden were not in the bank.
func (s *search) run(d *document.Document, hidden int32) {
	clear(s.likeness)
	for _, phrase := range s.touched {
		s.evidence[phrase] = evidence{}
	}
	s.doc, s.hidden, s.reading, s.touched = d, hidden, s.read(d), s.touched[:0]
	clear(s.hasWord)
	for word := range s.words {
		if term, known := s.termOf[word]; known {
			s.hasWord[term] = true
		}
	}
	for phrase := range s.reading.phrases {
		s.note(phrase).present = true
	}
	s.compare()
	s.vote()
	s.present = s.best(slices.Collect(maps.Keys(s.reading.phrases)), maxPresent, s.standing)
	s.accompany(s.present[:min(len(s.present), leadPhrases)])
	s.chooseAbsent()
	s.findAcronyms()
}

// compare measures every paper's likeness, and finds the nearest.
func (s *search) compare() {
	least := uint32(1)
	if s.hidden != nobody {
		least++
	}
	terms := s.weigh(s.termsOf(s.reading, nil), least)
	s.weightOf = make(map[document.Key]float32, len(terms))
	for i, t := range terms {
		if s.weightOf[t.key] = t.weight; i >= queryTerms {
			continue
		}
		from, to := s.postings.bounds(s.termOf[t.key])
		cosine, share := t.weight/255, t.weight*t.weight/float32(to-from+5)
		weights := s.weights[from:to]
		for j, paper := range s.postings.items[from:to] {
			l := &s.likeness[paper]
			l.cosine, l.share = l.cosine+cosine*float32(weights[j]), l.share+share
		}
	}
	if s.hidden != nobody {
		s.likeness[s.hidden] = likeness{}
	}
	var near []uint64
	var bar float32
	for paper := range s.likeness {
		if cosine := s.likeness[paper].cosine; cosine > bar {
			if near = append(near, rate(uint32(paper), cosine)); len(near) == 3*neighbours {
				near = top(near, neighbours)
				bar = s.likeness[uint32(near[neighbours-1])].cosine
			}
		}
	}
	s.nearest = s.nearest[:0]
	for _, paper := range top(near, neighbours) {
		s.nearest = append(s.nearest, uint32(paper))
	}
}

// rate packs an item under a merit that is not negative, so that plain numbers sort the best first.
func rate(item uint32, merit float32) uint64 {
	return uint64(^math.Float32bits(merit))<<32 | uint64(item)
}

func top(rated []uint64, n int) []uint64 {
	slices.Sort(rated)
	return rated[:min(n, len(rated))]
}

func (s *search) note(phrase int32) *evidence {
	e := &s.evidence[phrase]
	if !e.noted {
		e.noted, s.touched = true, append(s.touched, phrase)
	}
	return e
}

func (s *search) vote() {
	weight := func(paper uint32) float32 { c := s.likeness[paper].cosine; return c * c * c }
	total := float32(1e-9)
	for _, paper := range s.nearest {
		total += weight(paper)
	}
	s.wordVotes = make(map[document.Key]float32, 4*neighbours)
	var words []document.Key
	for place, paper := range s.nearest {
		words = words[:0]
		for _, phrase := range s.labels.at(int32(paper)) {
			e := s.note(int32(phrase))
			e.votes, e.voters, e.bestVoter = e.votes+weight(paper)/total, e.voters+1, max(e.bestVoter, 1/float32(place+1))
			words = append(words, s.Bank.phrases[phrase].words...)
		}
		slices.Sort(words)
		for _, word := range slices.Compact(words) {
			s.wordVotes[word] += weight(paper) / total
		}
	}
}

// counts returns how many papers list a phrase, have it in their text, and do both.
func (s *search) counts(phrase int32) (listed, inText, hits float32) {
	listed, inText, hits = s.listedByOthers(phrase), float32(s.inText[phrase]), float32(s.hits[phrase])
	if s.hidden != nobody && s.evidence[phrase].present {
		return listed, inText - 1, hits - (s.listed[phrase] - listed)
	}
	return listed, inText, hits
}

func (s *search) listedByOthers(phrase int32) float32 {
	return s.listed[phrase] - flag(s.hidden != nobody && slices.Contains(s.labels.at(s.hidden), uint32(phrase)))
}

// standing is a rough chance that a phrase of the text is a keyphrase.
func (s *search) standing(phrase int32) float32 {
	_, inText, hits := s.counts(phrase)
	m := s.reading.phrases[phrase]
	odds := (hits + 0.1) / (inText + 2) * float32(m.count+2*m.inTitle)
	return odds / (1 + odds)
}

// accompany credits the phrases that authors listed beside the leads.
func (s *search) accompany(leads []int32) {
	var met []uint32
	for _, lead := range leads {
		papers := s.Bank.phrases[lead].papers
		papers = papers[:min(len(papers), papersLooked)]
		met = met[:0]
		others := float32(0)
		for _, paper := range papers {
			if int32(paper) != s.hidden {
				met, others = append(met, s.labels.at(int32(paper))...), others+1
			}
		}
		share := s.standing(lead) / (others + 4)
		for _, phrase := range met {
			if int32(phrase) != lead {
				s.note(int32(phrase)).current += share
			}
		}
		for _, phrase := range met {
			e := &s.evidence[phrase]
			e.company, e.best, e.current = e.company+e.current, max(e.best, e.current), 0
		}
	}
}

func (s *search) chooseAbsent() {
	var spelt []int32 // by words of the text
	for word := range s.words {
		for _, phrase := range s.byRarest[word] {
			if s.cover(phrase) == 1 {
				spelt = append(spelt, phrase)
			}
		}
	}
	var voted, accompanied []int32
	for _, phrase := range s.touched {
		if e := &s.evidence[phrase]; e.votes > 0 {
			voted = append(voted, phrase)
		} else if e.company > 0.004 {
			accompanied = append(accompanied, phrase)
		}
	}
	s.absent = s.absent[:0]
	take := func(from []int32, n int, merit func(int32) float32) {
		from = slices.DeleteFunc(from, func(phrase int32) bool {
			return s.evidence[phrase].present || s.evidence[phrase].chosen
		})
		for _, phrase := range s.best(from, n, merit) {
			s.note(phrase).chosen, s.absent = true, append(s.absent, phrase)
		}
	}
	merit := func(phrase int32) float32 {
		e, cover := &s.evidence[phrase], s.cover(phrase)
		listed := s.listedByOthers(phrase)
		return (e.votes + e.company/2) * (1 + 6*cover*cover) * listed / (listed + 3)
	}
	take(voted, byVotes, merit)
	take(accompanied, byCompany, merit)
	take(spelt, byWords, func(phrase int32) float32 {
		listed := s.listedByOthers(phrase)
		var weight float32
		for _, word := range s.Bank.phrases[phrase].words {
			weight += s.weightOf[word] + 0.02
		}
		return weight * weight * log(1+listed)
	})
}

// best returns up to n of the phrases that some other paper lists, by falling merit.
func (s *search) best(phrases []int32, n int, merit func(int32) float32) []int32 {
	rated := make([]uint64, 0, len(phrases))
	for _, phrase := range phrases {
		if s.listedByOthers(phrase) > 0 {
			rated = append(rated, rate(uint32(phrase), merit(phrase)))
		}
	}
	phrases = phrases[:0]
	for _, phrase := range top(rated, n) {
		phrases = append(phrases, int32(uint32(phrase)))
	}
	return phrases
}

// cover is the share of a phrase's words that the text has.
func (s *search) cover(phrase int32) float32 {
	words, found := s.wordTerms.at(phrase), float32(0)
	for _, word := range words {
		found += flag(s.hasWord[word])
	}
	return found / float32(max(1, len(words)))
}

func flag(b bool) float32 {
	if b {
		return 1
	}
	return 0
}
