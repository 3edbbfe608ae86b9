package report

import (
	"bytes"
	"fmt"
	"html/template"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"paperpipe/internal/run/metrics"
)

// A span of columns that share a group.
type columnGroup struct {
	Name        string
	First, Span int
}

// columnGroups is empty if no column has one.
func columnGroups(s metrics.Sheet) (groups []columnGroup) {
	if !slices.ContainsFunc(s.Columns, func(c metrics.Column) bool { return c.Group != "" }) {
		return nil
	}
	for i, c := range s.Columns {
		if i == 0 || c.Group != s.Columns[i-1].Group {
			groups = append(groups, columnGroup{c.Group, i, 0})
		}
		groups[len(groups)-1].Span++
	}
	return groups
}

var sheetLayout = template.Must(template.New("").Parse(`<div class="scroll"><table>
{{with .Groups}}<tr>{{range .}}<th class="figure" colspan="{{.Span}}">{{.Name}}</th>{{end}}</tr>{{end}}
{{with .Sheet}}{{if not .Prose}}<tr>{{range $j, $c := .Columns}}<th{{if ge $j $.Sheet.Text}} class="figure"{{end}}>{{.Name}}</th>{{end}}</tr>{{end}}
{{range .Blocks}}{{with .Title}}<tr class="ours"><td colspan="{{len $.Sheet.Columns}}" dir="auto">{{.}}</td></tr>{{end}}
{{range .Rows}}<tr>{{range $j, $entry := .}}<td{{if ge $j $.Sheet.Text}} class="figure"{{end}}>
{{- range .}}{{if .Bold}}<strong>{{.Text}}</strong>{{else}}{{.Text}}{{end}}{{end}}</td>{{end}}</tr>
{{end}}{{end}}{{end}}</table></div>`))

func sheetHTML(s metrics.Sheet) (template.HTML, error) {
	var out strings.Builder
	err := sheetLayout.Execute(&out, map[string]any{"Sheet": s, "Groups": columnGroups(s)})
	return template.HTML(out.String()), err
}

func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == '\u2028' || r == '\u2029' {
			return ' '
		}
		return r
	}, text)
}

var (
	// The colon and the dot are those that would make a link of an address.
	markdownSpecial = regexp.MustCompile("[\\\\`*_\\[\\]<>|~&$#]|://|www\\.")
	markdownOpening = regexp.MustCompile(`^\s*(\d*)([-+=.)])`) // of a list or a rule
)

func markdown(text string) string {
	return markdownSpecial.ReplaceAllStringFunc(oneLine(text), func(special string) string {
		if special == "www." {
			return `www\.`
		}
		return `\` + special
	})
}

// Markdown returns the sheet as GitHub reads it.
func Markdown(s metrics.Sheet) []byte {
	var out bytes.Buffer
	row := func(cells []string) { fmt.Fprintf(&out, "| %s |\n", strings.Join(cells, " | ")) }
	fmt.Fprintf(&out, "### %s\n\n", markdown(s.Title))
	row(each(headings(s), markdown))
	row(slices.Concat(slices.Repeat([]string{"---"}, s.Text), slices.Repeat([]string{"--:"}, len(s.Columns)-s.Text)))
	for _, b := range s.Blocks {
		if title := strings.TrimSpace(markdown(b.Title)); title != "" {
			cells := make([]string, len(s.Columns))
			if cells[0] = "*" + title + "*"; s.Prose {
				slices.Reverse(cells)
			}
			row(cells)
		}
		for _, entries := range b.Rows {
			row(each(entries, func(e metrics.Entry) string { return formatEntry(e, markdown, "**%s**") }))
		}
	}
	for _, note := range s.Notes {
		fmt.Fprintf(&out, "\n%s\n", markdownOpening.ReplaceAllString(markdown(note), `$1\$2`))
	}
	return out.Bytes()
}

// Brackets and stars are in braces because \\ and the rules would take one after them for an argument.
var latexSpecial = strings.NewReplacer(
	`\`, `\textbackslash{}`, `{`, `\{`, `}`, `\}`, `$`, `\$`, `&`, `\&`, `#`, `\#`, `%`, `\%`, `_`, `\_`,
	`^`, `\textasciicircum{}`, `~`, `\textasciitilde{}`, `<`, `\textless{}`, `>`, `\textgreater{}`, `|`, `\textbar{}`,
	`[`, `{[}`, `]`, `{]}`, `*`, `{*}`, "`", `\textasciigrave{}`, `--`, `-{}-{}`,
	`±`, `$\pm$`, `†`, `\dag{}`, `‡`, `\ddag{}`, `−`, `$-$`, `–`, `--`, `×`, `$\times$`, `…`, `\ldots{}`,
)

func latex(text string) string { return latexSpecial.Replace(oneLine(text)) }

// LaTeX returns the sheet as a file to \input.
func LaTeX(s metrics.Sheet) []byte {
	var out bytes.Buffer
	line := func(format string, args ...any) { fmt.Fprintf(&out, format+"\n", args...) }
	row := func(cells []string) { line(`{}%s \\`, strings.Join(cells, " & ")) }
	caption := latex(strings.Join(append([]string{strings.TrimSuffix(s.Title, ".") + "."}, s.Notes...), " "))
	caption = fmt.Sprintf(`\caption[{%s}]{%s}\label{tab:%s}`, latex(s.Title), caption, s.Name)
	title := `\multicolumn{%d}{l}{\textit{%s}} \\`
	if s.Prose {
		title = `\multicolumn{%d}{p{0.93\linewidth}}{\textit{%s}} \\`
		line(`%% Needs the packages booktabs and longtable.`)
		line(`\begin{longtable}{p{0.18\linewidth}p{0.72\linewidth}}`+"\n"+`%s \\`, caption)
	} else {
		line(`%% Needs the packages booktabs and graphicx.`)
		line(`\begin{table*}` + "\n" + `\centering`)
		line(`\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%%`)
		line(`\begin{tabular}{%s%s}`+"\n"+`\toprule`, strings.Repeat("l", s.Text), strings.Repeat("r", len(s.Columns)-s.Text))
		if groups := columnGroups(s); groups != nil {
			line(`%s \\`, strings.Join(each(groups, func(g columnGroup) string {
				return fmt.Sprintf(`\multicolumn{%d}{c}{%s}`, g.Span, latex(g.Name))
			}), " & "))
			for _, g := range groups {
				if g.Name != "" {
					line(`\cmidrule(lr){%d-%d}`, g.First+1, g.First+g.Span)
				}
			}
		}
		row(each(s.Columns, func(c metrics.Column) string { return latex(c.Name) }))
	}
	for _, b := range s.Blocks {
		if line(`\midrule`); b.Title != "" {
			line(title, len(s.Columns), latex(b.Title))
		}
		for _, entries := range b.Rows {
			row(each(entries, func(e metrics.Entry) string { return formatEntry(e, latex, `\textbf{%s}`) }))
		}
	}
	if line(`\bottomrule`); s.Prose {
		line(`\end{longtable}`)
	} else {
		line(`\end{tabular}}`+"\n%s\n"+`\end{table*}`, caption)
	}
	return out.Bytes()
}
