package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/chromedp/chromedp"

	"rocky/tools/api"
	"rocky/tools/bench"
	"rocky/tools/ui/uitest"
)

const rounds = 15

// painted waits for a condition, and for the frame that shows it.
func painted(condition string) chromedp.Action[bool] {
	return chromedp.Evaluate[bool](`new Promise(done => {
		const check = () => requestAnimationFrame(() => (`+condition+`) ? setTimeout(done, 0, true) : check());
		check();
	})`, chromedp.EvalAwaitPromise)
}

func (s *server) browse(ctx context.Context, model *api.ModelPage) error {
	ctx, closeTab, err := uitest.OpenTab(ctx)
	if err != nil {
		return err
	}
	defer closeTab()
	await := func(condition string) error {
		_, err := chromedp.Run(ctx, painted(condition))
		return err
	}
	var first, edits bench.Times
	for i := 0; i < rounds && err == nil; i++ {
		err = errors.Join(chromedp.Do(ctx, chromedp.Navigate("about:blank")), first.Add(func() error {
			return errors.Join(chromedp.Do(ctx, chromedp.Navigate(s.url+"/login?t="+token)), await(`document.querySelector("canvas")`))
		}))
	}
	s.report("first screen, with the whole graph drawn", first)

	err = errors.Join(err, chromedp.Do(ctx, chromedp.Navigate(s.url+"/ui/#/models/"+url.PathEscape(model.Name))), await(`document.querySelector(".sql")`))
	for i := 0; i < rounds && err == nil; i++ {
		time.Sleep(500 * time.Millisecond) // as between two saves
		mark := fmt.Sprintf("edit_%d_", i)
		err = edits.Add(func() error {
			saved := os.WriteFile(filepath.Join(s.root, model.File), []byte(model.Text+"\n-- "+mark), 0o666)
			return errors.Join(saved, await(`document.querySelector(".sql").textContent.includes("`+mark+`")`))
		})
	}
	s.report("a saved edit, on its model's page", edits)
	return err
}
