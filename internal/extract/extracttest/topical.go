package extracttest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"

	"paperpipe/paper"
)

// Subjects are the keyphrases that Topical's papers never spell out, each with the words that give it away.
var Subjects = [...]struct{ Phrase, Words string }{
	{"deep-sea biology", "squid plankton trench coral whale"},
	{"monetary policy", "inflation bond currency deficit tariff"},
	{"Gothic architecture", "vault spire buttress nave gargoyle"},
	{"plant breeding", "pollen seedling orchard cultivar graft"},
	{"VLSI design", "transistor wafer latch voltage netlist"},
	{"music theory", "chord cadence fugue octave melody"},
}

// Topical returns n made-up papers with two keyphrases: a term of the text, and the paper's subject, which is absent.
func Topical(n int, seed uint64) []paper.Paper {
	random := rand.New(rand.NewPCG(seed, 3))
	papers := Invented(n, seed)
	for i := range papers {
		p, subject := &papers[i], Subjects[random.IntN(len(Subjects))]
		word := func() string { return strings.Fields(subject.Words)[random.IntN(5)] }
		code := func() string { return fmt.Sprintf("k%x", random.Uint32()) } // so that no paper looks like another's twin
		p.Title = fmt.Sprintf("The %s of station %s", word(), code())
		p.Abstract = strings.TrimSuffix(p.Abstract, " The results are good.")
		for range 4 {
			p.Abstract += fmt.Sprintf(" At %s, a %s met %s.", code(), word(), code())
		}
		p.Gold[1] = subject.Phrase
	}
	return papers
}

// Lines returns papers as JSON Lines.
func Lines(papers []paper.Paper) []byte {
	var lines bytes.Buffer
	for _, p := range papers {
		_ = json.NewEncoder(&lines).Encode(map[string]string{"title": p.Title, "abstract": p.Abstract, "keywords": strings.Join(p.Gold, ";")})
	}
	return lines.Bytes()
}
