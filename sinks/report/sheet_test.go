package report

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strings"
	"testing"

	"paperpipe/internal/run/metrics"
)

const awkward = "<b>a|b</b> *c* `d` [e](http://f) $g$ \\input{h} 5% & #1 ~_^\nend"

func awkwardSheet() metrics.Sheet {
	return metrics.Sheet{
		Name: "t", Title: awkward, Notes: []string{"1. " + awkward}, Text: 1,
		Columns: []metrics.Column{{Name: awkward}, {Group: awkward, Name: "F1@5"}, {Group: awkward, Name: "F1@M"}},
		Blocks:  []metrics.Block{{Title: awkward, Rows: [][]metrics.Entry{{metrics.Plain("[x] y"), {{Text: "30.1", Bold: true}, {Text: " ± 0.2†"}}, metrics.Plain("–")}}}},
	}
}

func TestTextStaysTextInEverySheet(t *testing.T) {
	s := awkwardSheet()
	page, err := sheetHTML(s)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		document, escaped string
		times             int
		more              []string
	}{
		{string(Markdown(s)), "\\<b\\>a\\|b\\</b\\> \\*c\\* \\`d\\` \\[e\\](http\\://f) \\$g\\$ \\\\input{h} 5% \\& \\#1 \\~\\_^ end", 6,
			[]string{"| --- | --: | --: |\n", `| \[x\] y | **30.1** ± 0.2† | – |`, "\n1\\. "}},
		{string(LaTeX(s)), `\textless{}b\textgreater{}a\textbar{}b\textless{}/b\textgreater{} {*}c{*} \textasciigrave{}d\textasciigrave{} {[}e{]}(http://f) ` +
			`\$g\$ \textbackslash{}input\{h\} 5\% \& \#1 \textasciitilde{}\_\textasciicircum{} end`, 6,
			[]string{`\begin{tabular}{lrr}`, `\cmidrule(lr){2-3}`, `{}{[}x{]} y & \textbf{30.1} $\pm$ 0.2\dag{} & -- \\`}},
		{string(page), "&lt;b&gt;a|b&lt;/b&gt;", 3, []string{`<strong>30.1</strong> ± 0.2†`, `colspan="2"`}},
	} {
		if got := strings.Count(c.document, c.escaped); got != c.times || strings.Contains(c.document, "<b>") {
			t.Errorf("the text is escaped %d times, not %d, in\n%s", got, c.times, c.document)
		}
		for _, want := range c.more {
			if !strings.Contains(c.document, want) {
				t.Errorf("no %q in\n%s", want, c.document)
			}
		}
	}
}

func TestPlotsAreFilesOfTheirOwn(t *testing.T) {
	const name = `<a href="x">&`
	for _, p := range []metrics.Plot{
		{Title: name, Bars: []metrics.Bar{{Label: name, Figure: "1.0", Value: 1, Published: 2}}},
		{Title: name, Curves: []metrics.Curve{{Name: "level", Level: 3}, {Name: name, Points: []metrics.Mean{{X: 100, Y: 1, Spread: 2}}}}},
	} {
		svg, err := SVG(p)
		var texts []string
		for decoder := xml.NewDecoder(bytes.NewReader(svg)); err == nil; {
			var token xml.Token
			token, err = decoder.Token()
			if start, ok := token.(xml.StartElement); ok && (start.Name.Space != "http://www.w3.org/2000/svg" || start.Name.Local == "a") {
				t.Errorf("an element %v", start.Name)
			} else if text, ok := token.(xml.CharData); ok && string(text) == name {
				texts = append(texts, name)
			}
		}
		if !errors.Is(err, io.EOF) || len(texts) != 3 {
			t.Errorf("%v; the name is there %d times, not as title, caption and label:\n%s", err, len(texts), svg)
		}
	}
}
