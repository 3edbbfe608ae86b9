package normalise

import (
	"strings"
	"testing"

	"paperpipe/paper"
)

var examples = []struct {
	n          Normaliser
	text, want string
}{
	{None, "Left  As-Is 3", "Left  As-Is 3"},
	{KP20k, `Re-engineering C++ "I/O": a 64-bit, 3D case.`, "re engineering c i o a [digit] bit , 3d case ."},
	{KP20k, "Naïve Navier–Stokes", "nave navierstokes"},
	{KP20k, "hard\nwrapped\ttext", "hard wrapped text"},
	{KP20k, "Up 0.5% (i.e., 3.9x) on 802.15.4, e.g. 10,000 runs etc.", "up 0.5 % ( i.e. , 3.9 x ) on 802.15.4 , e.g. 10,000 runs etc."},
	{KP20k, "Green's rule doesn't hold; users' d'Alembert cannot", "green 's rule does n't hold users ' d'alembert can not"},
	{KP20k, "H.264 by J. Doe et al. at acm.org...", "h. [digit] by j. doe et al. at acm.org ..."},
	{KP20k, "a_b <unk> x<y", "a_b <unk> x < y"},
	{KP20k, "[digit] <DIGIT>-bit [ digit ] [digital]", "[digit] [digit] bit [digit] digital"},
	{KPTimes, "Up 3.5% in e-mail, Zoë’s 3D (“big”) a_b ٣", "up [digit] . [digit] % in e - mail , zoë ’ s 3d (“ big ”) a_b [digit]"},
	{KPTimes, "([digit]) <digit>-[ digit ]", "( [digit] ) [digit] - [digit]"},
	{KP20k, "Real-time C++ (3.5%) on IEEE 802", "real time c ( 3.5 % ) on ieee [digit]"},
	{KPTimes, "Real-time C++ (3.5%) on IEEE 802", "real - time c ++ ( [digit] . [digit] %) on ieee [digit]"},
	{KPTimes, "ΟΔΟΣ", "οδος"},
}

func TestBody(t *testing.T) {
	for _, e := range examples {
		if got := e.n.Body(e.text); got != e.want {
			t.Errorf("%s of %q:\n got %q\nwant %q", e.n.Name(), e.text, got, e.want)
		}
	}
}

func TestOnlyKP20kEndsATitleWithAStop(t *testing.T) {
	for _, e := range []struct {
		n           Normaliser
		title, want string
	}{
		{KP20k, "Why Graphs?", "why graphs ."}, {KP20k, "Graphs.", "graphs ."}, {KP20k, "", ""},
		{KPTimes, "Graphs", "graphs"}, {None, "Graphs", "Graphs"},
	} {
		if got := e.n.Title(e.title); got != e.want {
			t.Errorf("%s of %q = %q, want %q", e.n.Name(), e.title, got, e.want)
		}
	}
}

func TestKP20kPhrase(t *testing.T) {
	for phrase, want := range map[string]string{
		"Support Vector Machine (SVM)": "support vector machine", "(SVM)": "svm", "a (b) c (d)": "a c",
		"open (ended": "open ( ended", `benzo[a]pyrene|x\y?`: "benzoapyrenexy", "ieee [ digit ]": "ieee [digit]", "中文": "",
	} {
		if got := KP20k.Phrase(phrase); got != want {
			t.Errorf("Phrase(%q) = %q, want %q", phrase, got, want)
		}
	}
}

func TestChoosing(t *testing.T) {
	for name, p := range map[string]paper.Paper{"kp20k": {}, "kptimes": {News: true}, "none": {News: true, Tokenised: true}} {
		n, err := ByName(name)
		if err != nil || n != For(&p) || n.Name() != name {
			t.Errorf("ByName(%q) = %v, %v; For gives %v", name, n, err, For(&p))
		}
	}
	if _, err := ByName("corenlp"); err == nil || !strings.Contains(err.Error(), "kptimes") {
		t.Errorf("an unknown name gives %v", err)
	}
}

func TestLongRuns(t *testing.T) {
	for _, unit := range []string{"a", "a.", "1.", "1,a", "(", "<a", "[", "a_", "'", "1a.", "a.1", "a_a.", "..a", "Σ'"} {
		text := strings.Repeat(unit, 1<<19/len(unit)) + " end"
		for _, n := range []Normaliser{KP20k, KPTimes} {
			if !strings.HasSuffix(n.Phrase(text), "end") {
				t.Errorf("%s loses the word after many %q", n.Name(), unit)
			}
		}
	}
}

// A generator's output is normalised already, and must come through unchanged.
func FuzzNormalisingTwiceChangesNothing(f *testing.F) {
	for _, e := range examples {
		f.Add(e.text)
	}
	f.Add("\xc7Σ")
	f.Add("![digit\f]")
	f.Fuzz(func(t *testing.T, text string) {
		for _, n := range []Normaliser{KP20k, KPTimes} {
			once := n.Body(text)
			if once != strings.Join(strings.Fields(once), " ") {
				t.Fatalf("%s of %q is oddly spaced: %q", n.Name(), text, once)
			}
			if twice := n.Body(once); twice != RespellDigits(once) {
				t.Fatalf("%s of %q is %q, and then %q", n.Name(), text, once, twice)
			}
			n.Phrase(text)
		}
	})
}
