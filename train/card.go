package train

import (
	"bytes"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"text/template"
	"time"

	"go.yaml.in/yaml/v3"

	"paperpipe/internal/run/progress"
	"paperpipe/train/internal/trainer"
)

//go:embed card.md
var cardText string

var cardTemplate = template.Must(template.New("card").Funcs(template.FuncMap{
	// code keeps a name from being read as Markdown or HTML.
	"code": func(name string) string {
		return "`" + strings.NewReplacer("`", "'", "|", `\|`).Replace(progress.Printable(name)) + "`"
	},
	"percent": func(share float64) string { return fmt.Sprintf("%.1f", 100*share) },
	"time":    func(seconds float64) time.Duration { return time.Duration(seconds * 1e9).Round(time.Second) },
}).Parse(cardText))

// card writes the model card.
func (n *neural) card(result *outcome, scored int64) []byte {
	type origin struct{ Name, Licence string }
	var origins []origin
	for _, b := range n.bases {
		if o := (origin{b.name, b.licence()}); b.weights && !slices.Contains(origins, o) {
			origins = append(origins, o)
		}
	}
	licence := ""
	if len(origins) > 0 && origins[0].Licence == origins[len(origins)-1].Licence {
		licence = origins[0].Licence
	}
	shown := *n.recipe
	shown.Base, shown.DecoderBase, shown.Tokenizer = n.bases[0].name, n.bases[1].name, ""
	settings, _ := yaml.Marshal(shown)
	data := map[string]any{
		"Recipe": shown, "Settings": string(settings), "Seed": n.Seed, "Origins": origins, "Licence": licence,
		"Pretrained": shown.Family == trainer.Pretrain, "Inputs": n.shards.Manifest.Inputs, "Records": n.Metrics.Records,
		"Learning": result.Learning, "Scores": result.Scoring.Scores, "Scored": scored, "ValidLoss": "",
	}
	for _, p := range result.Learning.ValidLoss {
		if p.Step == result.Learning.BestStep {
			data["ValidLoss"] = fmt.Sprintf("%.4f", p.Loss)
		}
	}
	var card bytes.Buffer
	if err := cardTemplate.Execute(&card, data); err != nil {
		n.Log.Warn("the model card is incomplete", "cause", err)
	}
	return card.Bytes()
}
