package nightly

import (
	"crypto/sha256"
	"encoding/hex"

	"paperpipe/internal/identity"
	"paperpipe/internal/storage/staged"
	"paperpipe/internal/storage/table"
	"paperpipe/paper"
)

// stagedOf returns what a stored row says of its paper.
func stagedOf(row *table.Paper, p part) staged.Row {
	return staged.Row{
		Part: string(p), Paper: row.Paper(), StoredAs: row.ID, TextHash: hashOf(row.TextHash),
		Supersedes: row.Supersedes, Arrivals: row.Arrivals, TextArrival: row.TextArrival, TextUpdated: row.TextUpdated,
	}
}

// newRow is the row of a paper that has one record.
func newRow(r *staged.Record, arrival int64) staged.Row {
	return staged.Row{Paper: r.Paper, StoredAs: r.ID, TextHash: r.Raw, Arrivals: []int64{arrival}, TextArrival: arrival, TextUpdated: r.Updated}
}

func deletionOf(d *table.Deletion) staged.Row {
	return staged.Row{Paper: paper.Paper{ID: d.SourceID, Scheme: d.Scheme, Updated: d.Updated}, TextArrival: d.Arrival}
}

// describe sets the columns of a row that come neither from its text nor from the model.
func describe(row *table.Paper, r *staged.Row) {
	row.ID, row.TextHash = r.StoredAs, hex.EncodeToString(r.TextHash[:])
	row.Source, row.Carried = table.SourceOf(&r.Paper), table.CarriedOf(&r.Paper)
	row.Lineage = table.Lineage{
		SourceID: r.ID, Scheme: r.Scheme, Version: int32(r.Version),
		Supersedes: r.Supersedes, Arrivals: r.Arrivals, TextArrival: r.TextArrival, TextUpdated: r.TextUpdated,
	}
}

func hashOf(spelled string) (hash [sha256.Size]byte) {
	decoded, _ := hex.DecodeString(spelled)
	copy(hash[:], decoded)
	return hash
}

// nameRow is the columns of `papers` by which a row can be asked for.
type nameRow struct {
	ID       string  `parquet:"id"`
	SourceID string  `parquet:"source_id"`
	Scheme   string  `parquet:"id_scheme,optional"`
	DOI      string  `parquet:"doi,optional"`
	PMID     string  `parquet:"pmid,optional"`
	ArxivID  string  `parquet:"arxiv_id,optional"`
	Arrivals []int64 `parquet:"arrivals,list"`
}

func (r *nameRow) key() *staged.Key {
	return &staged.Key{ID: r.SourceID, Scheme: r.Scheme, DOI: r.DOI, PMID: r.PMID, ArxivID: r.ArxivID}
}

// entries passes on what the ledger must have of a row, or of a record's key.
func entries(k *staged.Key, storedAs string, add func(entry string) error) error {
	key := identity.Key(k.ID)
	arxiv, _ := identity.Arxiv(k.ArxivID)
	for _, alias := range []string{identity.Key(storedAs), identity.DOI(k.DOI), k.PMID, arxiv} {
		if alias != "" && alias != key {
			if err := add(aliasEntry(alias)); err != nil {
				return err
			}
		}
	}
	return add(key)
}
