package artifacts

// OpenToRead is [Open] for a store that keeps nothing of what is put. It can stay open for any
// length of time: its packs are still readable after other processes have merged and removed them.
func OpenToRead(dir string) *Store {
	s := Open(dir)
	s.dir = ""
	return s
}
