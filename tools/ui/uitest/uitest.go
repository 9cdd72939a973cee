// Package uitest starts a browser for tests and benchmarks.
package uitest

import (
	"context"
	"os/exec"
	"time"

	"github.com/chromedp/chromedp"
)

// OpenTab starts the chromium on PATH, headless, and able to reach only 127.0.0.1. It ends after two minutes at most.
func OpenTab(ctx context.Context, options ...chromedp.ContextOption) (_ context.Context, closeTab func(), _ error) {
	program, err := exec.LookPath("chromium")
	if err != nil {
		return nil, nil, err
	}
	ctx, expire := context.WithTimeout(ctx, 2*time.Minute)
	ctx, end := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.WindowSize(1280, 980), chromedp.DisableGPU, chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-quic", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	ctx, leave := chromedp.NewContext(ctx, options...)
	return ctx, func() { leave(); end(); expire() }, nil
}
