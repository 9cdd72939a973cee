//go:build unix

package serve_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"rocky/tools/ui/uitest"
)

var screenshots = flag.String("screenshots", "", "a `folder` to save each screen in, light and dark")

// browser is one tab of a headless Chromium. A script's error, or a load that the page's policy refuses, fails the test.
type browser struct {
	*testing.T
	ctx context.Context
}

func newBrowser(t *testing.T) *browser {
	ctx, closeTab, err := uitest.OpenTab(context.Background(), chromedp.WithListener(func(event any) {
		switch e := event.(type) {
		case *runtime.EventExceptionThrown:
			t.Errorf("a script failed: %s", e.ExceptionDetails.Exception.Description)
		case *log.EventEntryAdded:
			if e.Entry.Source == log.EntrySourceSecurity {
				t.Errorf("the browser refused something: %s", e.Entry.Text)
			}
		}
	}))
	if err != nil {
		t.Skip(err)
	}
	t.Cleanup(closeTab)
	return &browser{t, ctx}
}

func do[T any](b *browser, action chromedp.Action[T]) T {
	b.Helper()
	value, err := chromedp.Run(b.ctx, action)
	if err != nil {
		b.Fatal(err)
	}
	return value
}

func (b *browser) open(address string) {
	b.Helper()
	do(b, chromedp.Navigate(address))
}

// until waits for an expression to be true, also across a reload.
func (b *browser) until(expression string) {
	b.Helper()
	for deadline := time.Now().Add(patience / 12); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if holds, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean("+expression+")")); holds {
			return
		}
	}
	b.Fatalf("%s is not true of the page:\n%s", expression, do(b, chromedp.Evaluate[string]("document.body.innerText")))
}

func (b *browser) sees(texts ...string) {
	b.Helper()
	for _, text := range texts {
		b.until(fmt.Sprintf("document.body?.innerText.includes(%q)", text))
	}
}

// click takes the first link, button or summary whose text starts so, once it can be clicked.
func (b *browser) click(text string) {
	b.Helper()
	b.until(fmt.Sprintf(`(e => e && (e.click(), true))([...document.querySelectorAll("main a, nav a, button, summary")].find(e => e.innerText.startsWith(%q) && !e.disabled))`, text))
}

func (b *browser) press(keys ...string) {
	b.Helper()
	for _, key := range keys {
		do(b, chromedp.KeyEvent(key))
		b.settle()
	}
}

func (b *browser) settle() {
	do(b, chromedp.Evaluate[float64]("new Promise(done => setTimeout(() => requestAnimationFrame(() => requestAnimationFrame(done))))", chromedp.EvalAwaitPromise))
}

func (b *browser) picture() string {
	b.settle()
	return do(b, chromedp.Evaluate[string](`document.querySelector("canvas").toDataURL()`))
}

func (b *browser) shoot(name string) {
	if *screenshots == "" {
		return
	}
	for _, theme := range []string{"dark", "light"} {
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: theme}}})
		if b.settle(); err == nil {
			err = os.WriteFile(filepath.Join(*screenshots, name+"-"+theme+".png"), do(b, chromedp.CaptureScreenshot()), 0o666)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}

// explore goes through the pages that a server and a site share.
func (b *browser) explore() {
	b.sees("5 models", "2 sources", "1 exposure")
	whole := b.picture()
	b.press("+")
	if b.picture() == whole {
		b.Error("zooming changed nothing")
	}
	if b.press("0"); b.picture() != whole {
		b.Error("fitting did not bring the view back")
	}
	b.press(kb.ArrowRight, kb.ArrowRight)
	b.sees("monthly_revenue", "linked to 6 others")
	b.shoot("graph")
	b.press("f")
	b.sees("Whole graph", "4 models")

	b.press("/", kb.Backspace, "top_c") // chromedp types a key even if the page has taken it
	b.sees("top_customers")
	b.press(kb.Escape, "/", kb.Backspace, "customer_revenue.rev")
	b.sees("customer_revenue.revenue")
	b.shoot("search")
	b.press(kb.Enter)
	b.sees("Lineage of revenue", "5 steps", "DECIMAL(38,2)", "In euros", "net of refunds", "one of starter, enterprise", "GROUP BY ALL", "owner: finance")
	b.until(`location.hash == "#/models/customer_revenue?column=revenue"`)
	b.shoot("column")
	b.click("5 steps")
	b.click("payments.amount")
	b.sees("Lineage of amount", "5 steps", "source")

	b.click("Models")
	b.sees("stg_customers")
	b.shoot("models")
	b.click("board_report")
	b.sees("Board report", "Finance", "https://bi.example/board")
	b.shoot("exposure")
	b.click("top_customers")
	b.sees("lifetime_value", "Open in the graph")
	b.shoot("model")
	b.click("Problems")
	b.sees("The compile found none.")
}

func TestTheUI(t *testing.T) {
	b := newBrowser(t)
	s := newProject(t).serve("--ui", "--watch")
	b.open(s.login)
	b.explore()

	s.write("models/late.sql", "SELECT\n  revenu\nFROM monthly_revenue")
	b.sees("revenu", "models/late.sql:2:3")
	b.click("late")
	b.until(`document.querySelector(".sql .bad")?.innerText.includes("revenu")`)
	b.shoot("problems")

	s.write("models/late.sql", "SELECT CAST(plan AS INTEGER) AS n FROM monthly_revenue")
	b.sees("INTEGER")
	b.click("Runs")
	b.click("Run the project")
	b.sees("partial failure", "Could not convert", "customer_revenue")
	b.until(`document.querySelectorAll(".timeline .good").length == 5 && document.querySelector(".timeline .bad").title.startsWith("late")`)
	b.shoot("run")

	s.write("models/top_customers.sql", "SELECT name, 1 AS rank FROM customer_revenue")
	b.open(s.url + "/ui/#/models/top_customers")
	b.click("Plan this model")
	b.sees("lifetime_value", "removed", "1 AS rank")
	b.shoot("plan")
	b.click("Approve")
	b.sees("approved")
	b.click("Apply")
	b.sees("success", "Timeline")
	b.click("Runs")
	b.sees("History", "partial failure", "apply", "succeeded")
	b.shoot("runs")
	b.click("Plans")
	b.sees("No plan is.", "Made")
	b.click("Audit")
	b.sees("Policy decisions")
	b.click("Server")
	b.sees("Artifacts", "typecheck", "No pipeline has a [schedule].")
	b.shoot("server")
}

func TestASharedLinkAsksForTheToken(t *testing.T) {
	b := newBrowser(t)
	s := newProject(t).serve("--ui", "--read-only", "--token", "s3cret")
	b.open(s.url + "/ui/#/models/top_customers")
	b.sees("Sign in to rocky")
	b.press("wrong", kb.Enter)
	b.sees("not this server's")
	b.press(strings.Repeat(kb.Backspace, len("wrong")), "s3cret")
	b.click("Sign in")
	b.sees("lifetime_value")
	b.until(`![...document.querySelectorAll("main button")].some(button => button.innerText.includes("Plan"))`)

	b.open(s.url + "/login?t=stale")
	do(b, chromedp.SendKeys(chromedp.CSS("input"), "s3cret"+kb.Enter))
	b.sees("5 models")
}

func TestTheSite(t *testing.T) {
	b := newBrowser(t)
	p := newProject(t)
	p.rocky("docs")
	b.open("file://" + filepath.Join(p.dir, "docs/catalog.html"))
	b.explore()
}

func TestTextStaysText(t *testing.T) {
	b := newBrowser(t)
	p := newProject(t)
	const markup = `</script><img src=x onerror=alert(1)><!--`
	p.write("models/odd.sql", `SELECT '`+markup+`' AS "`+markup+`"`)
	p.write("models/odd.toml", "description = '"+markup+" [link](javascript:alert(1))'")
	p.add("rocky.toml", "[exposure.'"+markup+"']\nurl = 'javascript:alert(1)'\ndepends_on = ['odd']\n")
	p.rocky("docs", "--output-path", "site.html")
	s := p.serve("--ui")
	b.open(s.login)
	for _, base := range []string{s.url + "/ui/", "file://" + filepath.Join(p.dir, "site.html")} {
		const inert = `!document.querySelector('img, a[href^="javascript"]')`
		b.open(base + "#/models/odd")
		b.sees("SELECT '"+markup, markup+" link")
		b.until(inert)
		do(b, chromedp.Click(chromedp.CSS("td a")))
		b.sees("Lineage of "+markup, "0 steps")
		b.click(markup)
		b.sees("javascript:alert(1)")
		b.until(inert)
	}
}
