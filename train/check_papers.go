package train

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"os"
	"slices"
	"strings"

	"paperpipe/paper"
)

type labelledPaper struct {
	Title    string   `json:"title"`
	Abstract string   `json:"abstract"`
	Keywords []string `json:"keywords"`
}

func drawWords(rng *rand.Rand, from []string, n int) string {
	words := make([]string, n)
	for i := range words {
		words[i] = from[rng.IntN(len(from))]
	}
	return strings.Join(words, " ")
}

// easyPapers can be learned in seconds. Each has one of four phrases in its text, and another that goes with it.
func easyPapers(n int, seed uint64) (papers []labelledPaper) {
	topics := [][]string{{"blood flow", "heart"}, {"gene maps", "biology"}, {"bone loss", "age"}, {"skin cells", "cancer"}}
	rng, fillers := rand.New(rand.NewPCG(seed, 0)), strings.Fields("we show that a new way is fast on all the data")
	for i := range n {
		topic := topics[i%len(topics)]
		abstract := drawWords(rng, fillers, 1+rng.IntN(3)) + " " + topic[0] + " " + drawWords(rng, fillers, 1+rng.IntN(3))
		papers = append(papers, labelledPaper{drawWords(rng, fillers, 2), abstract, topic})
	}
	return papers
}

// randomPapers have about that many words each, and enough distinct ones to fill a vocabulary.
func randomPapers(n, length, vocabulary int) (papers []labelledPaper) {
	rng, words := rand.New(rand.NewPCG(0, 0)), make([]string, vocabulary)
	for i := range words {
		for range 3 {
			words[i] += string([]byte{"bcdfghklmnprstvz"[rng.IntN(16)], "aeiou"[rng.IntN(5)]})
		}
	}
	// With these, prep takes the text for English at once.
	words = append(words, slices.Repeat(strings.Fields("the of and with that is"), vocabulary/12)...)
	for range n {
		p := labelledPaper{Title: drawWords(rng, words, length/16), Abstract: drawWords(rng, words, length/2+rng.IntN(length))}
		for range 5 {
			p.Keywords = append(p.Keywords, drawWords(rng, words, 2))
		}
		papers = append(papers, p)
	}
	return papers
}

func writePapers(path string, papers []labelledPaper) error {
	var lines bytes.Buffer
	for _, p := range papers {
		if err := json.NewEncoder(&lines).Encode(p); err != nil {
			return err
		}
	}
	return os.WriteFile(path, lines.Bytes(), 0o666)
}

func unlabelled(papers []labelledPaper) []paper.Paper {
	plain := make([]paper.Paper, len(papers))
	for i, p := range papers {
		plain[i] = paper.Paper{Title: p.Title, Abstract: p.Abstract}
	}
	return plain
}
