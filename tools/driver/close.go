package driver

import (
	"os"
	"slices"
	"sync"

	"rocky/artifacts"
)

// maxCacheBytes is the size past which the packs are trimmed, for each 10,000 models and at least.
const maxCacheBytes = 512 << 20

// Close stores what the build made. Where that fails the next build is slower, and nothing else.
// A [Session]'s snapshot has nothing to store.
func (b *Build) Close() {
	if b.resident {
		return
	}
	keeps := b.cache != Cache{} && b.Err() == nil
	var journal *Journal
	if keeps && b.compiled {
		journal = b.newJournal()
	}
	// Below this share, going by keys again costs less than writing the index.
	const worthWriting = 64
	stale := b.extra == nil && b.unvouched.Load()*worthWriting > int64(len(b.units))
	if stale || b.stored.Load() {
		defer b.hideFromGit()
	}
	var indexing sync.WaitGroup
	var indexIsCurrent bool
	if keeps && stale && b.Err() == nil { // what it names and the store lacks is only made again
		indexing.Go(func() { indexIsCurrent = b.writeIndex() == nil })
	}
	err := b.store.Close()
	if indexing.Wait(); err != nil || !keeps || b.Err() != nil {
		return
	}
	if journal != nil {
		b.writeJournal(journal, indexIsCurrent)
	}
	if b.stored.Load() {
		artifacts.RemoveTemporary(b.cache.dir, artifacts.AbandonedAfter)
		_ = artifacts.Compact(b.cache.Packs(), maxCacheBytes*int64(1+len(b.units)/10_000), b.liveKeys)
	}
}

func (b *Build) writeIndex() error {
	if b.index.tool, b.index.graph = toolIdentity(), b.GraphKey; b.through < Lint {
		b.index.graph = artifacts.Key{}
	}
	return artifacts.WriteFile(b.cache.index(), b.index)
}

// hideFromGit does nothing where there is no .rocky.
func (p *Project) hideFromGit() {
	if ignore := p.Store(".gitignore"); p.Stamp(ignore).Size == 0 { // a full disk may have left it empty
		_ = os.WriteFile(ignore, []byte("*\n"), 0o666)
	}
}

func (b *Build) liveKeys(yield func(artifacts.Key) bool) {
	keys := slices.Clone(b.resolveKeys)
	for i := range b.units {
		u := &b.units[i]
		keys = append(keys, u.parseKey, u.model.Body.Key(), u.model.Notes.Key(), u.checkKey, u.lintKey)
	}
	slices.Values(keys)(yield)
}
