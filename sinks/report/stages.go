package report

import (
	"fmt"

	"paperpipe/internal/run/timing"
)

// stages shows where the time of each phase went, and names the bottleneck of the longest.
func (p *page) stages(c *chapter) {
	table := &grid{Rows: [][]string{{"phase", "stage", "busy", "waiting"}}, Text: 2}
	note, longest := "", 0.0
	for _, phase := range p.Phases {
		slowest := timing.Bottleneck(phase.Stages)
		for i, s := range phase.Stages {
			if i == slowest && phase.Seconds > longest {
				note = fmt.Sprintf("In %s, the longest of these phases, the bottleneck was “%s”. ", phase.Name, s.Name)
				longest, table.Ours = phase.Seconds, len(table.Rows)
			}
			table.Rows = append(table.Rows, []string{phase.Name, s.Name, duration(s.Busy), duration(s.Waiting)})
			for _, step := range s.Steps {
				table.Rows = append(table.Rows, []string{phase.Name, s.Name + ": " + step.Name, duration(step.Busy), ""})
			}
		}
	}
	if len(table.Rows) > 1 {
		note += "Times are summed over workers. A stage that seldom waits holds the others up."
		c.add(panel{Title: "Time by stage", Note: note, Table: table, Tall: true})
	}
}
