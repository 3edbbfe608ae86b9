package run

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"paperpipe/internal/identity"
	"paperpipe/internal/storage/staged"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/vfs"
	"paperpipe/paper"
)

// BlockListVersion numbers the layout of blocklist.json.
const BlockListVersion = 2

// BlockListFile is where a folder keeps its list.
const BlockListFile = "blocklist.json"

// BlockedDetail is the detail of a blocked paper's reject.
const BlockedDetail = "its id is on the block list"

// BlockList is the papers that must stay out of an output folder. It is for one goroutine.
type BlockList struct {
	IDs map[string]bool // as they were listed

	// How it differs from the list that the folder holds.
	Added        []string
	Lifted       bool
	StoredDigest string

	also    map[string][]string   // other names of the paper that an id stands for
	byKey   map[string][]blocking // by identity.Key
	numbers map[string]bool       // added by a plain list, and not yet seen as a paper's id
	lists   map[string][]string   // the ids that each file added
	matched map[string]bool
}

// blocking is one name that is blocked, and the listed id that it is blocked for.
type blocking struct{ scheme, listed string }

type storedBlockList struct {
	FormatVersion int                 `json:"format_version"`
	IDs           []string            `json:"ids"`
	Also          map[string][]string `json:"also,omitempty"`
	Numbers       []string            `json:"numbers,omitempty"` // that a run ended too early to match
}

// BlockList returns the folder's list, with the ids in the block files added and
// those in the unblock files taken out. Call MatchNumbers before Has.
func (r *Run) BlockList(block, unblock []string) (BlockList, error) {
	b := BlockList{IDs: map[string]bool{}, numbers: map[string]bool{}, lists: map[string][]string{}, matched: map[string]bool{}}
	if err := b.load(r.Store); err != nil {
		return b, err
	}
	b.StoredDigest = b.Digest()
	stored := maps.Clone(b.IDs)
	for _, path := range block {
		err := readIDList(path, func(l listedID) {
			if b.IDs[l.id] = true; !stored[l.id] {
				b.lists[path] = append(b.lists[path], l.id)
				if l.plain && identity.PMID(l.id) == l.id {
					b.numbers[l.id] = true
				}
			}
		})
		if err != nil {
			return b, err
		}
	}
	b.index()
	for _, path := range unblock {
		err := readIDList(path, func(l listedID) {
			for _, entry := range b.byKey[identity.Key(l.id)] {
				if scheme := identity.Scheme(l.id); scheme == "" || entry.scheme == "" || scheme == entry.scheme {
					b.Lifted = b.Lifted || stored[entry.listed]
					delete(b.IDs, entry.listed)
					delete(b.also, entry.listed)
					delete(b.numbers, entry.listed)
				}
			}
		})
		if err != nil {
			return b, err
		}
	}
	if len(unblock) > 0 {
		b.index()
	}
	b.Added = slices.DeleteFunc(slices.Sorted(maps.Keys(b.IDs)), func(id string) bool { return stored[id] })
	if len(b.IDs) > 0 {
		r.Log.Info("keeping blocked ids out", "ids", len(b.IDs))
	}
	return b, nil
}

func (b *BlockList) load(s *store.Store) error {
	b.also = map[string][]string{}
	file, ok := s.Published(BlockListFile)
	if !ok {
		return nil
	}
	var stored storedBlockList
	data, err := vfs.ReadFile(s.Path(file))
	if err == nil {
		err = json.Unmarshal(data, &stored)
	}
	if err != nil {
		// Going on would let the blocked papers back in.
		return fmt.Errorf(`%s cannot be read (%w); restore it, or write {"ids": []} there to block nothing`, BlockListFile, err)
	}
	if stored.FormatVersion > BlockListVersion {
		return store.TooNew(BlockListFile, stored.FormatVersion, BlockListVersion)
	}
	for _, number := range stored.Numbers {
		b.numbers[number] = true
	}
	for _, id := range stored.IDs {
		if b.IDs[id] = true; len(stored.Also[id]) > 0 {
			b.also[id] = stored.Also[id]
		}
	}
	return nil
}

func (b *BlockList) index() {
	b.byKey = make(map[string][]blocking, len(b.IDs))
	for id := range b.IDs {
		b.block(id, id)
		for _, name := range b.also[id] {
			b.block(name, id)
		}
	}
}

func (b BlockList) block(name, listed string) {
	key := identity.Key(name)
	b.byKey[key] = append(b.byKey[key], blocking{identity.Scheme(name), listed})
}

// Extend blocks another name of the paper that a listed id stands for, until that id is unblocked.
func (b BlockList) Extend(listed, name string) {
	if !slices.Contains(b.byKey[identity.Key(name)], blocking{identity.Scheme(name), listed}) {
		b.also[listed] = append(b.also[listed], name)
		slices.Sort(b.also[listed])
		b.block(name, listed)
	}
}

// MatchNumbers decides what the new bare numbers of a plain list are: ids where
// some paper has that id, and else PMIDs too. If there are any it calls eachID,
// which must pass on the id of every paper that may have one of them.
func (b BlockList) MatchNumbers(eachID func(visit func(id string)) error) error {
	if len(b.numbers) == 0 {
		return nil
	}
	if err := eachID(func(id string) { delete(b.numbers, identity.Key(id)) }); err != nil {
		return err
	}
	for number := range b.numbers {
		b.Extend(number, pmidPrefix+number)
	}
	clear(b.numbers)
	return nil
}

// Has reports whether a paper is blocked: by its DOI, PMID or arXiv id, or under any id that it could be stored with.
func (b BlockList) Has(k *staged.Key) bool { return b.Match(k, "") != "" }

// Match is Has for a paper that may be stored under some id. It returns the listed id that blocks the paper, or "".
func (b BlockList) Match(k *staged.Key, storedAs string) (listed string) {
	if len(b.IDs) == 0 {
		return ""
	}
	look := func(key string, fits func(scheme string) bool) {
		for _, entry := range b.byKey[key] {
			if key != "" && fits(entry.scheme) {
				if b.matched[entry.listed] = true; listed == "" || entry.listed < listed {
					listed = entry.listed
				}
			}
		}
	}
	is := func(want string) func(string) bool { return func(scheme string) bool { return scheme == want } }
	look(identity.Key(k.ID), func(scheme string) bool {
		// A number that is listed as a PMID is no id of a paper with another PMID.
		return scheme == "" || scheme == k.Scheme || k.Scheme == "" && (scheme != paper.SchemePMID || k.PMID == "")
	})
	arxiv, _ := identity.Arxiv(k.ArxivID)
	look(identity.DOI(k.DOI), is(paper.SchemeDOI))
	look(k.PMID, is(paper.SchemePMID))
	look(arxiv, is(paper.SchemeArxiv))
	qualified := identity.Qualified(k.SourceFile, k.ID)
	for _, id := range []string{storedAs, qualified, identity.Unique(qualified, k.Raw), identity.TextID(k.Raw)} {
		look(id, is(""))
	}
	return listed
}

// Unmatched names the files that added ids of which no paper given to Has had any.
func (b BlockList) Unmatched() (paths []string) {
	for _, path := range slices.Sorted(maps.Keys(b.lists)) {
		if !slices.ContainsFunc(b.lists[path], func(id string) bool { return b.matched[id] || !b.IDs[id] }) {
			paths = append(paths, vfs.Display(path))
		}
	}
	return paths
}

// WarnUnmatched takes what Unmatched returned.
func (r *Run) WarnUnmatched(paths []string) {
	for _, path := range paths {
		r.Log.Warn("none of the new ids in " + path + " matches a paper's id, DOI, PMID or arXiv id; they are kept for papers yet to come. " +
			"A table needs a header that names its column, such as id, doi or pmid")
	}
}

// Digest changes with what the list blocks.
func (b BlockList) Digest() string { return store.Fingerprint(b.stored()) }

func (b BlockList) stored() storedBlockList {
	return storedBlockList{BlockListVersion, slices.Sorted(maps.Keys(b.IDs)), b.also, slices.Sorted(maps.Keys(b.numbers))}
}

// BlockListFiles returns what to publish so that a list holds in later runs: nothing if it is empty.
func (r *Run) BlockListFiles(b BlockList) ([]store.File, error) {
	if len(b.IDs) == 0 {
		return nil, nil
	}
	content, err := json.MarshalIndent(b.stored(), "", " ")
	if err != nil {
		return nil, err
	}
	_, files, err := store.Do(r.Store, BlockListFile, store.Key{"the list": store.Fingerprint(content)}, func(t *store.Task) (struct{}, error) {
		return struct{}{}, t.WriteFile(BlockListFile, content)
	})
	return files, err
}
