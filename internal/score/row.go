package score

// Row is one document in the table of scores. The embedded structs give flat
// columns. Collection scores are the means of these, except for F1, which is
// taken from mean precision and mean recall.
type Row struct {
	ID         string `parquet:"id"`
	SourceFile string `parquet:"source_file"`
	SourceLine int64  `parquet:"source_line"`
	PresentColumns
	AbsentColumns
	AllColumns
}

// Row returns the document's row.
func (d Document) Row() Row {
	return Row{
		ID: d.id, SourceFile: d.file, SourceLine: d.line,
		PresentColumns: PresentColumns(d.groups[present].columns()),
		AbsentColumns:  AbsentColumns(d.groups[absent].columns()),
		AllColumns:     d.groups[all].columns(),
	}
}

func (g *group) columns() AllColumns {
	c := AllColumns{Gold: int32(g.gold), Predictions: int32(g.predictions)}
	c.HitsAt5, c.PrecisionAt5, c.RecallAt5, c.F1At5, c.MAPAt5, c.NDCGAt5 = g.at[at5].columns()
	c.HitsAt10, c.PrecisionAt10, c.RecallAt10, c.F1At10, c.MAPAt10, c.NDCGAt10 = g.at[at10].columns()
	c.HitsAtM, c.PrecisionAtM, c.RecallAtM, c.F1AtM, c.MAPAtM, c.NDCGAtM = g.at[atM].columns()
	c.HitsAtO, c.PrecisionAtO, c.RecallAtO, c.F1AtO, c.MAPAtO, c.NDCGAtO = g.at[atO].columns()
	return c
}

func (r result) columns() (hits int32, precision, recall, f1, averagePrecision, ndcg float64) {
	return int32(r.hits), r.Precision, r.Recall, r.F1, r.MAP, r.NDCG
}

// PresentColumns are the columns of a Row for the present phrases.
type PresentColumns struct {
	Gold        int32 `parquet:"present_gold"`
	Predictions int32 `parquet:"present_predictions"`

	HitsAt5      int32   `parquet:"present_hits_at_5"`
	PrecisionAt5 float64 `parquet:"present_precision_at_5"`
	RecallAt5    float64 `parquet:"present_recall_at_5"`
	F1At5        float64 `parquet:"present_f1_at_5"`
	MAPAt5       float64 `parquet:"present_map_at_5"`
	NDCGAt5      float64 `parquet:"present_ndcg_at_5"`

	HitsAt10      int32   `parquet:"present_hits_at_10"`
	PrecisionAt10 float64 `parquet:"present_precision_at_10"`
	RecallAt10    float64 `parquet:"present_recall_at_10"`
	F1At10        float64 `parquet:"present_f1_at_10"`
	MAPAt10       float64 `parquet:"present_map_at_10"`
	NDCGAt10      float64 `parquet:"present_ndcg_at_10"`

	HitsAtM      int32   `parquet:"present_hits_at_m"`
	PrecisionAtM float64 `parquet:"present_precision_at_m"`
	RecallAtM    float64 `parquet:"present_recall_at_m"`
	F1AtM        float64 `parquet:"present_f1_at_m"`
	MAPAtM       float64 `parquet:"present_map_at_m"`
	NDCGAtM      float64 `parquet:"present_ndcg_at_m"`

	HitsAtO      int32   `parquet:"present_hits_at_o"`
	PrecisionAtO float64 `parquet:"present_precision_at_o"`
	RecallAtO    float64 `parquet:"present_recall_at_o"`
	F1AtO        float64 `parquet:"present_f1_at_o"`
	MAPAtO       float64 `parquet:"present_map_at_o"`
	NDCGAtO      float64 `parquet:"present_ndcg_at_o"`
}

// AbsentColumns are the columns of a Row for the absent phrases.
type AbsentColumns struct {
	Gold        int32 `parquet:"absent_gold"`
	Predictions int32 `parquet:"absent_predictions"`

	HitsAt5      int32   `parquet:"absent_hits_at_5"`
	PrecisionAt5 float64 `parquet:"absent_precision_at_5"`
	RecallAt5    float64 `parquet:"absent_recall_at_5"`
	F1At5        float64 `parquet:"absent_f1_at_5"`
	MAPAt5       float64 `parquet:"absent_map_at_5"`
	NDCGAt5      float64 `parquet:"absent_ndcg_at_5"`

	HitsAt10      int32   `parquet:"absent_hits_at_10"`
	PrecisionAt10 float64 `parquet:"absent_precision_at_10"`
	RecallAt10    float64 `parquet:"absent_recall_at_10"`
	F1At10        float64 `parquet:"absent_f1_at_10"`
	MAPAt10       float64 `parquet:"absent_map_at_10"`
	NDCGAt10      float64 `parquet:"absent_ndcg_at_10"`

	HitsAtM      int32   `parquet:"absent_hits_at_m"`
	PrecisionAtM float64 `parquet:"absent_precision_at_m"`
	RecallAtM    float64 `parquet:"absent_recall_at_m"`
	F1AtM        float64 `parquet:"absent_f1_at_m"`
	MAPAtM       float64 `parquet:"absent_map_at_m"`
	NDCGAtM      float64 `parquet:"absent_ndcg_at_m"`

	HitsAtO      int32   `parquet:"absent_hits_at_o"`
	PrecisionAtO float64 `parquet:"absent_precision_at_o"`
	RecallAtO    float64 `parquet:"absent_recall_at_o"`
	F1AtO        float64 `parquet:"absent_f1_at_o"`
	MAPAtO       float64 `parquet:"absent_map_at_o"`
	NDCGAtO      float64 `parquet:"absent_ndcg_at_o"`
}

// AllColumns are the columns of a Row for all phrases.
type AllColumns struct {
	Gold        int32 `parquet:"all_gold"`
	Predictions int32 `parquet:"all_predictions"`

	HitsAt5      int32   `parquet:"all_hits_at_5"`
	PrecisionAt5 float64 `parquet:"all_precision_at_5"`
	RecallAt5    float64 `parquet:"all_recall_at_5"`
	F1At5        float64 `parquet:"all_f1_at_5"`
	MAPAt5       float64 `parquet:"all_map_at_5"`
	NDCGAt5      float64 `parquet:"all_ndcg_at_5"`

	HitsAt10      int32   `parquet:"all_hits_at_10"`
	PrecisionAt10 float64 `parquet:"all_precision_at_10"`
	RecallAt10    float64 `parquet:"all_recall_at_10"`
	F1At10        float64 `parquet:"all_f1_at_10"`
	MAPAt10       float64 `parquet:"all_map_at_10"`
	NDCGAt10      float64 `parquet:"all_ndcg_at_10"`

	HitsAtM      int32   `parquet:"all_hits_at_m"`
	PrecisionAtM float64 `parquet:"all_precision_at_m"`
	RecallAtM    float64 `parquet:"all_recall_at_m"`
	F1AtM        float64 `parquet:"all_f1_at_m"`
	MAPAtM       float64 `parquet:"all_map_at_m"`
	NDCGAtM      float64 `parquet:"all_ndcg_at_m"`

	HitsAtO      int32   `parquet:"all_hits_at_o"`
	PrecisionAtO float64 `parquet:"all_precision_at_o"`
	RecallAtO    float64 `parquet:"all_recall_at_o"`
	F1AtO        float64 `parquet:"all_f1_at_o"`
	MAPAtO       float64 `parquet:"all_map_at_o"`
	NDCGAtO      float64 `parquet:"all_ndcg_at_o"`
}
