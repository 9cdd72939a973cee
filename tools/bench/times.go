package bench

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"
)

// Times is how long each try of some work took, in a server that stays up.
type Times []time.Duration

// Add times one more.
func (t *Times) Add(work func() error) error {
	defer func(begun time.Time) { *t = append(*t, time.Since(begun)) }(time.Now())
	return work()
}

// Print writes a Markdown row: the count, the median, a percentile and the worst.
func (t Times) Print(project, work string, percentile int) {
	slices.Sort(t)
	at := func(percent int) float64 { return t[(len(t)-1)*percent/100].Seconds() * 1000 }
	if len(t) > 0 {
		fmt.Printf("| %s | %s | %d | %.1f ms | %.1f ms | %.1f ms |\n", project, work, len(t), at(50), at(percentile), at(100))
	}
}

// CompiledCopy copies a project and fills the copy's cache. The caller removes the folder, if one is returned.
func CompiledCopy(ctx context.Context, rocky, dir string) (root string, err error) {
	if root, err = os.MkdirTemp("", "bench"); err == nil {
		err = os.CopyFS(root, os.DirFS(dir))
	}
	if err != nil {
		return root, err
	}
	time.Sleep(100 * time.Millisecond) // the index vouches only for files older than a clock tick
	if out, err := exec.CommandContext(ctx, rocky, "compile", "-o", "table", "-c", root).CombinedOutput(); err != nil {
		return root, fmt.Errorf("compile: %w\n%s", err, out)
	}
	return root, nil
}
