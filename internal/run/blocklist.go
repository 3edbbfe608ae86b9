package run

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"paperpipe/internal/storage/staged"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/vfs"
)

// BlockListVersion numbers the layout of blocklist.json.
const BlockListVersion = 1

// BlockListFile is where a folder keeps its list.
const BlockListFile = "blocklist.json"

// BlockList is the ids that must stay out of an output folder.
type BlockList struct {
	IDs   map[string]bool
	Files []store.File // to publish, so that the list holds in later runs; none if it is empty

	// How it differs from the list that the folder holds.
	Added                []string
	Lifted               bool
	Digest, StoredDigest string
}

// BlockedDetail is the detail of a blocked paper's reject.
const BlockedDetail = "its id is on the block list"

// Has reports whether a paper is blocked, under any id that it could be stored with.
func (b BlockList) Has(k *staged.Key) bool {
	if len(b.IDs) == 0 {
		return false
	}
	qualified := QualifiedID(k.SourceFile, k.ID)
	return b.IDs[k.ID] || b.IDs[qualified] || b.IDs[UniqueID(qualified, hex.EncodeToString(k.Hash[:]))]
}

type storedBlockList struct {
	FormatVersion int      `json:"format_version"`
	IDs           []string `json:"ids"`
}

// BlockList returns the folder's list, with the ids in the block files added and
// those in the unblock files taken out.
func (r *Run) BlockList(block, unblock []string) (BlockList, error) {
	ids, err := r.storedBlockList()
	if err != nil {
		return BlockList{}, err
	}
	stored := maps.Clone(ids)
	for i, path := range slices.Concat(block, unblock) {
		err := EachLine(path, func(_ int64, line string) error {
			if id := listedID(line); id != "" && i < len(block) {
				ids[id] = true
			} else {
				delete(ids, id)
			}
			return nil
		})
		if err != nil {
			return BlockList{}, err
		}
	}
	sorted := slices.Sorted(maps.Keys(ids))
	list := BlockList{IDs: ids, Digest: store.Fingerprint(sorted), StoredDigest: store.Fingerprint(slices.Sorted(maps.Keys(stored)))}
	list.Added = slices.DeleteFunc(slices.Clone(sorted), func(id string) bool { return stored[id] })
	if list.Lifted = len(ids)-len(list.Added) < len(stored); len(ids) == 0 {
		return list, nil
	}
	r.Log.Info("keeping blocked ids out", "ids", len(ids))
	content, err := json.MarshalIndent(storedBlockList{BlockListVersion, sorted}, "", " ")
	if err != nil {
		return BlockList{}, err
	}
	key := store.Key{"the list": store.Fingerprint(content)}
	_, list.Files, err = store.Do(r.Store, BlockListFile, key, func(t *store.Task) (struct{}, error) {
		return struct{}{}, t.WriteFile(BlockListFile, content)
	})
	return list, err
}

// listedID reads a line of an id list, which a spreadsheet may have quoted.
func listedID(line string) string {
	id := strings.TrimSpace(line)
	if len(id) >= 2 && id[0] == '"' && id[len(id)-1] == '"' {
		return strings.ReplaceAll(id[1:len(id)-1], `""`, `"`)
	}
	return id
}

func (r *Run) storedBlockList() (map[string]bool, error) {
	ids := map[string]bool{}
	file, ok := r.Store.Published(BlockListFile)
	if !ok {
		return ids, nil
	}
	var stored storedBlockList
	data, err := vfs.ReadFile(r.Store.Path(file))
	if err == nil {
		err = json.Unmarshal(data, &stored)
	}
	if err != nil {
		// Going on would let the blocked papers back in.
		return nil, fmt.Errorf(`%s cannot be read (%w); restore it, or write {"ids": []} there to block nothing`, BlockListFile, err)
	}
	if stored.FormatVersion > BlockListVersion {
		return nil, store.TooNew(BlockListFile, stored.FormatVersion, BlockListVersion)
	}
	for _, id := range stored.IDs {
		ids[id] = true
	}
	return ids, nil
}
