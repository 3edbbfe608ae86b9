package trainer

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"paperpipe/internal/testenv"
)

func resolve(t *testing.T, c Choice) *Recipe {
	t.Helper()
	r, err := c.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func write(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "mine.yaml")
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestEveryRecipeResolvesAndPrintsItself(t *testing.T) {
	if len(Names()) != 39 {
		t.Errorf("there are %d recipes", len(Names()))
	}
	for _, name := range Names() {
		for _, tiny := range []bool{false, true} {
			c := Choice{Recipe: name, Tiny: tiny}
			if strings.HasPrefix(name, "tagger-encoder") {
				c.Base = "generator"
			}
			r := resolve(t, c)
			if tiny && c.Base == "" && (r.Base != "" || r.Random != "all" || r.Width != 128 || r.Tokenizer == "" && r.Family != Pretrain && r.Family != Copy) {
				t.Errorf("tiny %s is %+v", name, r)
			}
			printed, _ := yaml.Marshal(r)
			if again := resolve(t, Choice{Recipe: write(t, "extends: "+name+"\n"+string(printed))}); *again != *r {
				t.Errorf("%s reads back as %+v", name, again)
			}
		}
	}
}

func TestRecipesFollowTable8(t *testing.T) {
	type row struct {
		dropout        float64
		batch          int
		epochs, warmup int64
		rate           float64
		schedule       string
	}
	for names, want := range map[string]row{
		"tagger-transformer tagger-transformer-crf":             {0.1, 32, 10, 2000, 3e-5, "linear"},
		"tagger-bert tagger-scibert tagger-roberta":             {0.1, 32, 10, 1000, 1e-5, "linear"},
		"tagger-bert-crf tagger-scibert-crf tagger-roberta-crf": {0.1, 32, 10, 2000, 1e-5, "linear"},
		"bert-g roberta-g":         {0.1, 64, 6, 4000, 1e-4, "linear"},
		"scibert-g unilm":          {0.1, 128, 6, 2000, 1e-4, "linear"},
		"b2b-2+10 b2r-8+4 r2b-6+6": {0, 32, 20, 2000, 5e-5, "linear"},
		"bart t5":                  {0.1, 64, 15, 2000, 6e-5, "polynomial"},
		"scibart":                  {0.1, 32, 10, 2000, 3e-5, "polynomial"},
		"keybart":                  {0.1, 64, 15, 2000, 3e-5, "polynomial"},
	} {
		for name := range strings.FieldsSeq(names) {
			r := resolve(t, Choice{Recipe: name})
			if got := (row{r.Dropout, r.Batch, r.Epochs, r.WarmupSteps, r.LearningRate, r.Schedule}); got != want || r.WeightDecay != 0.01 || r.Steps != 0 {
				t.Errorf("%s has %+v, want %+v", name, got, want)
			}
		}
	}
}

func TestOverrides(t *testing.T) {
	file := write(t, "\ufeffextends: b2r-8+4\r\nbatch: 5\r\nwidth: 64\r\nepochs: 2\r\n")
	r := resolve(t, Choice{Recipe: file, Tiny: true, Base: "mine", Set: []string{"batch=1_000", "learning-rate=1e-3", "prompt={abstract} = x"}})
	if r.Base != "mine" || r.DecoderBase != "mine" || r.Random != "decoder" || r.EncoderLayers != 8 || r.Width != 64 ||
		r.Batch != 1000 || r.LearningRate != 0.001 || r.Prompt != "{abstract} = x" || r.Steps != 0 || r.Epochs != 2 {
		t.Errorf("got %+v", r)
	}
}

func TestPretrainingGoesOnFromABase(t *testing.T) {
	if r := resolve(t, Choice{Recipe: "scibart-pretrain", Base: "earlier"}); r.Random != "none" {
		t.Errorf("random is %s", r.Random)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	set := func(pair string) Choice { return Choice{Recipe: "bart", Set: []string{pair}} }
	for want, c := range map[string]Choice{
		`"brat" is neither a recipe nor a file`:        {Recipe: "brat"},
		`"_defaults" is neither`:                       {Recipe: "_defaults"},
		"give that as --base":                          {Recipe: "tagger-encoder", Tiny: true},
		`mine.yaml: line 2: "bacth" is no setting`:     {Recipe: write(t, "extends: bart\nbacth: 3")},
		"`extends` must name":                          {Recipe: write(t, "")},
		"already defined":                              {Recipe: write(t, "extends: bart\nbatch: 3\nbatch: 4")},
		"line 2: prompt must be text, in quotes":       {Recipe: write(t, "extends: bart\nprompt: {title}")},
		"is not KEY=VALUE":                             set("batch"),
		"batch must be a whole number":                 set("batch=1.5"),
		"dropout must be a number":                     set("dropout="),
		"dropout is NaN":                               set("dropout=.nan"),
		"batch is 0":                                   set("batch=0"),
		"are for taggers":                              set("crf=true"),
		"multiple of heads":                            set("heads=7"),
		"vocab_words is for the recipes [catseq":       set("vocab_words=7"),
		"exclusion_window is for the recipes [exhird]": {Recipe: "catseq", Set: []string{"exclusion_window=4"}},
		"max_phrases must be even":                     {Recipe: "settrans", Set: []string{"max_phrases=5"}},
		"decoder_layers must be 1":                     {Recipe: "exhird", Set: []string{"decoder_layers=2"}},
	} {
		if _, err := c.Resolve(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestPythonParts(t *testing.T) {
	if testing.Short() {
		t.Skip("runs PyTorch")
	}
	testenv.Python(t, "-B", "-m", "unittest", "discover", "-s", "python")
}
