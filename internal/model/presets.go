package model

import (
	"slices"
	"strings"
)

// suggested is the generator that messages point to.
const suggested = "taln-ls2n/bart-base-kp20k"

// presets stands in for pipeline.json in the published keyphrase generators,
// by lower-cased hub name. All read cased, untokenised text. The output length
// is set because such checkpoints inherit one from pre-training or summarising.
var presets = map[string]settings{
	"taln-ls2n/bart-base-kp20k":                    {Prompt: "{title}<s>{abstract}", MaxOutputTokens: defaultOutputTokens},
	"bloomberg/keybart":                            {MaxOutputTokens: defaultOutputTokens},
	"ml6team/keyphrase-generation-keybart-inspec":  {MaxOutputTokens: defaultOutputTokens},
	"ml6team/keyphrase-generation-t5-small-inspec": {MaxInputTokens: 512, MaxOutputTokens: defaultOutputTokens},
}

// pretrainedOnly lists published checkpoints that were only taught to restore masked text.
var pretrainedOnly = []string{
	"uclanlp/scibart-base", "uclanlp/scibart-large", "uclanlp/newsbart-base", "facebook/bart-base", "facebook/bart-large",
}

// warnUntuned tells the user of a model without settings that it may not write keyphrases at all.
func warnUntuned(o Options, name string, c *config) {
	switch {
	case slices.Contains(pretrainedOnly, strings.ToLower(name)) || c.hasClass("BartModel", "T5Model"):
		o.Log.Warn("this model is pre-trained only: it will repeat the paper, not list keyphrases; "+
			"fine-tune it first, or use "+suggested, "model", name)
	case o.Prompt == "":
		o.Log.Warn("this model has no "+settingsFile+" and is not a known keyphrase generator; "+
			"if its phrases look wrong, give --prompt or write that file (see docs/models.md)",
			"model", name, "prompt", defaultPrompt, "separator", defaultSeparator)
	}
}
