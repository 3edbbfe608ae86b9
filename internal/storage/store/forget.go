package store

// Forget has Prune delete a done task's receipt and its files, so that a later run does the task again.
func (t *Task) Forget(files ...File) {
	t.store.mu.Lock()
	defer t.store.mu.Unlock()
	delete(t.store.live, t.receiptName())
	for _, f := range files {
		delete(t.store.live, f.Work)
	}
}
