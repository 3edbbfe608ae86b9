package chart

import (
	"encoding/xml"
	"errors"
	"html/template"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
)

// texts parses a chart strictly, and returns what it says.
func texts(t *testing.T, svg template.HTML, err error) (all []string) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	for d := xml.NewDecoder(strings.NewReader(string(svg))); ; {
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			return all
		} else if err != nil {
			t.Fatalf("%v in %s", err, svg)
		}
		switch token := token.(type) {
		case xml.StartElement:
			if !slices.Contains([]string{"svg", "g", "path", "text"}, token.Name.Local) {
				t.Errorf("an element %s", token.Name.Local)
			}
			for _, a := range token.Attr {
				if a.Name.Local == "style" || strings.Contains(a.Value, "NaN") || strings.Contains(a.Value, "Inf") {
					t.Errorf("an attribute %v", a)
				}
			}
		case xml.CharData:
			if s := strings.TrimSpace(string(token)); s != "" {
				all = append(all, s)
			}
		}
	}
}

func TestLabelsStayText(t *testing.T) {
	for label, want := range map[string]string{
		`</text><script>x()</script>`: "", `a style="fill:red" b`: "", `$\frac{1$ & %d`: "", "<g 機械学習": "",
		"two\nlines\x00\xff":     "two lines \ufffd",
		strings.Repeat("学", 1e6): strings.Repeat("学", 29) + "…",
	} {
		if want == "" {
			want = label
		}
		svg, err := Bars(`"><script>`, []Bar{{Label: label, Figure: "7", Value: 7}})
		if got := texts(t, svg, err); !slices.Equal(got, []string{want, "7"}) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAxesHaveRoundFigures(t *testing.T) {
	svg, err := Axes{X: "score", YUnit: "%"}.Histogram(0, 0.1, []float64{0, 27, 3, 0, 0, 0, 0, 0, 0, 1})
	want := strings.Fields("score 0 0.2 0.4 0.6 0.8 1 0% 10% 20% 30%")
	if got := texts(t, svg, err); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOddSeriesAreDrawn(t *testing.T) {
	long := make([]Point, 250_000)
	for i := range long {
		long[i] = Point{X: float64(i), Y: math.Sin(float64(i))}
	}
	for name, points := range map[string][]Point{
		"one point": {{X: 5, Y: 0}}, "flat": {{X: 1, Y: 1e18}, {X: 2, Y: 1e18}}, "long": long,
		"not finite": {{X: 1, Y: math.NaN()}, {X: 2, Y: 3}, {X: 3, Y: math.Inf(1)}},
	} {
		svg, err := Axes{}.Lines(Series{Points: points, Line: true})
		if len(texts(t, svg, err)) < 4 || len(svg) > 20_000 {
			t.Errorf("%s: %d bytes: %.2000s", name, len(svg), svg)
		}
	}
	if _, err := (Axes{}).Lines(Series{Line: true}); err == nil {
		t.Error("no points, and no error")
	}
}
