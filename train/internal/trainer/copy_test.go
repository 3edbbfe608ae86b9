package trainer

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"paperpipe/internal/model/copier"
	"paperpipe/internal/model/words"
	"paperpipe/internal/testenv"
)

func TestCopiersHaveThePapersSizes(t *testing.T) {
	if testing.Short() {
		t.Skip("runs PyTorch")
	}
	const count = `
import json, sys, torch
from types import SimpleNamespace as Bag
sys.path.append("python")
from pipeline_trainer.copiers import make_copier
for recipe in json.loads(sys.argv[1]):
    marks = Bag(size=recipe["vocab_words"] + int(sys.argv[2]), decoder_start=0)
    with torch.device("meta"):
        learner = make_copier(Bag(recipe=Bag(**recipe), marks=marks, weights=str))
    print(f"{sum(p.numel() for p in learner.parameters()) / 1e6:.1f}")
`
	var recipes []*Recipe
	for _, name := range copier.Architectures {
		recipes = append(recipes, resolve(t, Choice{Recipe: name}))
	}
	encoded, _ := json.Marshal(recipes)
	// The paper has 21, 22, 98 and 98 million; docs/training.md accounts for the rest.
	want := []string{"21.0", "22.2", "96.1", "96.1"}
	if got := strings.Fields(string(testenv.Python(t, "-B", "-c", count, string(encoded), fmt.Sprint(words.First)))); !slices.Equal(got, want) {
		t.Errorf("the millions of parameters are %v, want %v", got, want)
	}
}

// A setting that other recipes recorded would make their finished trainings look changed.
func TestOtherRecipesRecordNoSettingOfTheCopiers(t *testing.T) {
	var all map[string]any
	r := resolve(t, Choice{Recipe: "bart"})
	encoded, _ := json.Marshal(r)
	if err := json.Unmarshal(encoded, &all); err != nil || len(all)-len(r.Unused())-len(Incidental) != 40 {
		t.Errorf("bart records %d settings: %v", len(all)-len(r.Unused())-len(Incidental), err)
	}
}
