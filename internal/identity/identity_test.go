package identity

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"paperpipe/paper"
)

func TestAssign(t *testing.T) {
	hash := TextID(TextHash(&paper.Paper{}))
	for _, c := range []struct {
		in   paper.Paper
		want string
	}{
		{paper.Paper{ID: "7", DOI: "10.5555/A"}, "7  0"},
		{paper.Paper{ID: "N/A", DOI: "https://doi.org/10.5555/A%3Cb", PMID: "5"}, "10.5555/a<b doi 0"},
		{paper.Paper{ID: " nan", DOI: "None", PMID: "123.0"}, "123 pmid 0"},
		{paper.Paper{ID: "-", ArxivID: "arXiv:2401.01234v3"}, "2401.01234 arxiv 3"},
		{paper.Paper{ID: "math.AG/0309136v2"}, "math.AG/0309136v2 arxiv 2"},
		{paper.Paper{ID: "null", DOI: "in press"}, hash + "  0"},
		{paper.Paper{ID: "0"}, "0  0"},
		{paper.Paper{ID: "12", PMID: "12", Scheme: paper.SchemeSemanticScholar}, "12 s2 0"},
	} {
		p := c.in
		Assign(&p)
		again := p
		if Assign(&again); fmt.Sprintf("%s %s %d", p.ID, p.Scheme, p.Version) != c.want || !reflect.DeepEqual(p, again) {
			t.Errorf("%+v gives %+v and then %+v, want %s", c.in, p, again, c.want)
		}
	}
}

func TestSpellingsOfAnIDShareAKey(t *testing.T) {
	seen := map[string]bool{}
	for _, spellings := range []string{
		"10.5555/Ab.1|doi:10.5555/ab.1|http://dx.doi.org/10.5555/AB.1", "2401.01234|2401.01234v2|https://arxiv.org/abs/2401.01234v1",
		"W12|https://openalex.org/W12", "99|PMID: 99|https://pubmed.ncbi.nlm.nih.gov/99/", "paper", "Paper", "1234.5678v1", "1234.5678v2",
	} {
		ids := strings.Split(spellings, "|")
		for _, id := range ids {
			if Key(id) != Key(ids[0]) || seen[Key(id)] {
				t.Errorf("%q has the key %q", id, Key(id))
			}
		}
		seen[Key(ids[0])] = true
	}
}

const (
	moss    = "Mosses cover the north side of old granite walls, where the shade keeps them damp."
	revised = "Mosses cover the north side of most granite walls, where deep shade keeps them damp."
	coral   = "Warm water has bleached the corals that divers counted in the lagoon."
)

// records reads "key=value;key=value" for each, and gives all the id 1.
func records(specs ...string) (all []Record) {
	for i, spec := range specs {
		r := Record{Paper: paper.Paper{ID: "1", SourceFile: fmt.Sprint("f", i)}}
		fields := map[string]*string{
			"t": &r.Title, "a": &r.Abstract, "date": &r.Updated, "doi": &r.DOI, "scheme": &r.Scheme, "venue": &r.Venue, "extra": &r.Extra, "row": &r.StoredAs,
		}
		flags := map[string]*bool{"delete": &r.Deletion, "damaged": &r.Damaged, "outdated": &r.Outdated}
		for field := range strings.SplitSeq(spec, ";") {
			if key, value, ok := strings.Cut(field, "="); !ok {
				*flags[key] = true
			} else if key == "v" {
				r.Version = int(value[0] - '0')
			} else {
				*fields[key] = value
			}
		}
		all = append(all, r)
	}
	return all
}

func TestResolve(t *testing.T) {
	m, r, c := "a="+moss, "a="+revised, "a="+coral
	for name, test := range map[string]struct {
		records []Record
		want    string // each paper's id and the record whose text stands
	}{
		"unrelated":                {records(m, c), "1<0 f1:1<1"},
		"alike":                    {records(m, c, r), "1<2 f1:1<1"},
		"cut short":                {records(m[:34], m), "1<1"},
		"one title":                {records("t=On damp walls;"+m, "t=On Damp Walls: A Survey;"+c), "1<1"},
		"one DOI":                  {records("doi=10.5555/A;"+m, "doi=10.5555/a;"+c), "1<1"},
		"one scheme":               {records("scheme=pmid;"+m, "scheme=pmid;"+c), "1<1"},
		"two schemes":              {records("scheme=pmid;"+m, "scheme=s2;"+m), "1<0 f1:1<1"},
		"later date":               {records("date=2024-01-02;"+m, "date=2024-01-01;"+r), "1<0"},
		"dated before undated":     {records("date=2001-01-01;"+m, r), "1<0"},
		"future date":              {records("date=2999-01-01;"+m, r), "1<1"},
		"later version":            {records("v=2;date=2023-01-01;"+m, "v=1;date=2024-01-01;"+r), "1<0"},
		"damaged":                  {records(m, "damaged;date=2024-01-01;"+r), "1<0"},
		"update before its paper":  {records("venue=V", m), "1<1"},
		"update of two papers":     {records(m, c, "venue=V"), "1<0 f1:1<1 f2:1<2"},
		"deleted":                  {records("scheme=s2;date=2024-01-01;"+m, "scheme=s2;delete"), "<-1"},
		"brought back":             {records("scheme=s2;"+m, "scheme=s2;delete", "scheme=s2;"+r), "1<2"},
		"old deletion":             {records("scheme=s2;date=2024-01-01;"+m, "scheme=s2;delete;date=2023-01-01"), "1<0"},
		"another scheme's":         {records(m, "scheme=pmid;delete"), "1<0"},
		"a stored row keeps an id": {records(c, "row=1;"+m, r), "f0:1<0 1<2"},
		"an outdated row only":     {records("row=x;outdated;date=2024-01-01;"+m, r), "x<1"},
	} {
		var got []string
		for _, p := range Resolve(test.records, time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)) {
			got = append(got, fmt.Sprint(p.ID, "<", p.Text))
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%s: got %q, want %s", name, got, test.want)
		}
	}
}

func TestAnUpdateChangesOnlyWhatItCarries(t *testing.T) {
	all := records(`t=Walls;venue=Old;extra={"a":1,"b":"<2>"};a=`+moss, `extra={"a":3,"b":null};a=`+revised, "venue=New")
	m := Resolve(all, time.Now())[0].Merge(all)
	if m.Title != "Walls" || m.Abstract != revised || m.Venue != "New" || m.Extra != `{"a":3,"b":"<2>"}` || m.SourceFile != "f1" {
		t.Errorf("%+v", m)
	}
}
