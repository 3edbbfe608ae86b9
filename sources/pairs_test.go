package sources

import (
	"testing"

	"paperpipe/paper"
)

const (
	sourceLines = "part <digit> . <EOS> two  spaces [sep] here\n\nno mark"
	targetLines = "a;<peos>; ieee <digit> ;\n\n\n\n"
)

func TestTextPairs(t *testing.T) {
	pair := func(name string) []paper.Paper {
		return []paper.Paper{
			{ID: "0", Title: "part [digit] .", Abstract: "two  spaces [sep] here", Gold: []string{"a", "<peos>", "ieee [digit]", ""}, Labelled: true, Tokenised: true, SourceFile: name, SourceLine: 1},
			{ID: "2", Abstract: "no mark", Gold: []string{""}, Labelled: true, Tokenised: true, SourceFile: name, SourceLine: 3},
		}
	}
	for source, target := range map[string]string{
		"test_src.txt.gz": "test_trg.txt", "x.source": "x.target.zst", "x.src": "x.tgt",
		"word_nus_testing_context.txt": "word_nus_testing_allkeywords.txt",
	} {
		dir := files{source: gzipped(sourceLines), target: targetLines}.write(t)
		for _, input := range []string{dir, dir + "/" + source, dir + "/" + target} {
			equal(t, clean(t, input), pair(source))
			equal(t, len(must(Discover(t.Context(), []string{input}, Options{}))[0].Paths), 2)
		}
		equal(t, clean(t, files{"a": zipped(source, sourceLines, target, targetLines)}.write(t)), pair("a/"+source))
		equal(t, clean(t, files{"a": gzipped(tarred(target, targetLines, source, sourceLines))}.write(t)), pair("a/"+source))
	}
}

func TestPairsThatDoNotFit(t *testing.T) {
	discover := func(fs files) error {
		_, err := Discover(t.Context(), []string{fs.write(t)}, Options{})
		return err
	}
	says(t, discover(files{"x.source": "a\nb\nc", "x.target": "a\nb\n"}), "x.source has 3 lines", "x.target has 2")
	says(t, discover(files{"x.source": "a", "x.target": "a\nb\n"}), "x.source has 1 lines", "x.target has 2")
	says(t, discover(files{"x.target": "a"}), "only keyphrases")

	_, err := files{"x.source": "a\nb", "x.target": gzipped("a\nb")[:12]}.read(t)
	says(t, err, "x.target is damaged")
}

func TestSourceWithoutTarget(t *testing.T) {
	equal(t, unplaced(clean(t, files{"any.txt": "t [sep] a\n"}.write(t))), []paper.Paper{{ID: "0", Title: "t", Abstract: "a", Tokenised: true}})
}

func TestOpenNMTPair(t *testing.T) {
	b := must(files{
		"x.src": `{"id":"0","title":"T","abstract":"A","src":"t . a"}` + "\n" + `{"id":"1","abstract":"B"}`,
		"x.tgt": `{"id":"0","keywords":["K-1"],"tgt":["k 1"]}` + "\n" + `{"id":"2","keywords":[]}`,
	}.read(t))
	equal(t, brief(b), "x.src:1 0, x.src:2 malformed")
	equal(t, unplaced(b.Papers), []paper.Paper{{ID: "0", Title: "T", Abstract: "A", Gold: []string{"K-1"}, Labelled: true}})
}
