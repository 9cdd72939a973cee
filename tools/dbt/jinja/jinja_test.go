package jinja_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"rocky/tools/dbt/jinja"
)

var update = flag.Bool("update", false, "rewrite testdata/expected.json with what Jinja2 gives")

const failed = "<error>"

func render(source string, globals map[string]any) (jinja.Text, error) {
	template, err := jinja.Parse("t", 1, source)
	if err != nil {
		return jinja.Text{}, err
	}
	modules := map[string]any{"re": jinja.Re(), "datetime": jinja.Datetime(time.Now), "itertools": jinja.Itertools()}
	run := jinja.Run{Globals: func(name string) (any, bool) {
		if v, found := globals[name]; found {
			return v, true
		}
		v, found := modules[name]
		return v, found
	}}
	return run.Render(template)
}

func jinja2(t *testing.T, sources []string) (outputs []string) {
	if exec.Command("python3", "-c", "import jinja2").Run() != nil {
		t.Skip("python3 with Jinja2 is not on PATH")
	}
	python := exec.Command("python3", "-c", `
import datetime, itertools, json, re, sys, jinja2
env = jinja2.Environment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"], optimized=False)
def render(source):
    try: return env.from_string(source).render(re=re, datetime=datetime, itertools=itertools)
    except Exception: return "`+failed+`"
json.dump([render(s) for s in json.load(sys.stdin)], sys.stdout)`)
	input, _ := json.Marshal(sources)
	python.Stdin = bytes.NewReader(input)
	output, err := python.Output()
	if err != nil || json.Unmarshal(output, &outputs) != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return outputs
}

func compare(t *testing.T, sources, want []string) {
	for i, source := range sources {
		got, err := render(source, nil)
		if err != nil {
			got.String = failed
		}
		if got.String != want[i] {
			t.Errorf("%s\n got %q (%v)\nwant %q", source, got.String, err, want[i])
		}
	}
}

func cases(t *testing.T) []string {
	text, err := os.ReadFile("testdata/cases.txt")
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(text)), "\n")
}

func TestCasesGiveWhatJinja2Gave(t *testing.T) {
	const file = "testdata/expected.json"
	if *update {
		text, _ := json.MarshalIndent(jinja2(t, cases(t)), "", "")
		if err := os.WriteFile(file, append(text, '\n'), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	var want []string
	if text, err := os.ReadFile(file); err != nil || json.Unmarshal(text, &want) != nil || len(want) != len(cases(t)) {
		t.Fatalf("%s is out of date (%v); run with -update", file, err)
	}
	compare(t, cases(t), want)
}

func randomExpression(random *rand.Rand, depth int) string {
	choose := func(options string) string {
		all := strings.Split(options, ";")
		return all[random.IntN(len(all))]
	}
	if depth == 0 {
		return choose("0;1;2;(-3);2.5;true;none;'';'ab';'A b,c';'7';[];[1, 2];['b', 'a'];(1, 'a');{'a': 1};missing")
	}
	shape := choose("(@ + @);(@ - @);(@ * @);(@ // @);(@ / @);(@ ~ @);(@ == @);(@ < @);(@ in @);(@ or @);(@ and @);(not @);(@ if @ else @);[@, @];" +
		"(@ | length);(@ | list);(@ | string);(@ | int);(@ | float);(@ | first);(@ | upper);(@ | trim);(@ | sort);(@ | join(@));(@ | default(@));" +
		"(@ | replace(@, @));(@ | max);(@ is string);(@ is number);(@ is iterable);(@ is mapping);(@ | list)[1:];(@ | string).split(',');(@ | list)[@]")
	for strings.Contains(shape, "@") {
		shape = strings.Replace(shape, "@", randomExpression(random, random.IntN(depth)), 1)
	}
	return shape
}

func TestRandomExpressionsAgreeWithJinja2(t *testing.T) {
	random, sources := rand.New(rand.NewPCG(7, 7)), cases(t)
	for range 3000 {
		sources = append(sources, "{{ "+randomExpression(random, 3)+" }}")
	}
	compare(t, sources, jinja2(t, sources))
}

func TestDamagedTemplatesNeverPanic(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, source := range cases(t) {
		for range 200 {
			at := random.IntN(len(source))
			damaged := source[:at] + source[min(len(source), at+random.IntN(6)):]
			if _, err := render(damaged, nil); err != nil && !strings.HasPrefix(err.Error(), "t:") {
				t.Errorf("%s: the error has no place: %v", damaged, err)
			}
			_, _ = jinja.Blocks("t", damaged, "macro", "for")
		}
	}
}

func TestReturnLeavesTheMacro(t *testing.T) {
	got, err := render(`{% macro run() %}{{ caller() }}{% endmacro %}
		{%- macro m() %}text{% for x in [1, 2] %}{{ return([x]) }}{% endfor %}{% endmacro %}{{ m() + [5] }}`, nil)
	if err != nil || got.String != "[1, 5]" {
		t.Errorf("got %q, %v", got.String, err)
	}
}

func TestLimits(t *testing.T) {
	const doubling = "{% set n = namespace(v=%s) %}{% for i in range(99) %}{% set n.v = %s %}{% endfor %}"
	grow := func(start, step string) string {
		return strings.Replace(strings.Replace(doubling, "%s", start, 1), "%s", step, 1)
	}
	for source, want := range map[string]string{
		"{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}": "steps",
		"{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}":                                "levels deep",
		"{{ " + strings.Repeat("(", 5000) + " }}":                                        "levels deep",
		"{% set l = [] %}{% do l.append(l) %}{{ l }}":                                    "levels deep",
		"{{ 'x' * 10 ** 12 }}":                                                           "MiB",
		"{{ 2 ** 64 }}":                                                                  "64 bits",
		"{{ range(10 ** 9) }}":                                                           "range",
		grow("'x'", "n.v ~ n.v"):                                                         "MiB",
		grow("[1]", "n.v + n.v"):                                                         "items",
		grow("[1]", "[n.v, n.v]") + "{{ n.v == n.v }}":                                   "too large",
		"{% include 'secret.txt' %}":                                                     "not known",
	} {
		if _, err := render(source, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s: got %v, want %q", source, err, want)
		}
	}
}

func TestLiveValuesKeepTheirPlaceUntilTheyAreUsed(t *testing.T) {
	for source, want := range map[string]string{
		"a {{ v }} b": "a <5> b",
		"{% macro m(x) %} ({{ x ~ '!' }}) {% endmacro %}{{ m(v) | trim }}": "(<5>!)",
		"{{ [v, -v] | join(', ') }} {{ '{}:%s'.format(1) % v }}":           "<5>, -<5> 1:<5>",
		"{{ ('a\n' ~ v) | indent(2) }}":                                    "a\n  <5>",
		"{{ v + 1 }}":                                                      "6 pinned",
		"{% if v %}{{ v }}{% endif %}":                                     "<5> pinned",
	} {
		origin := new(jinja.Origin)
		text, err := render(source, map[string]any{"v": jinja.Track(5, origin)})
		got := text.String
		for i := len(text.Marks) - 1; i >= 0; i-- {
			m := text.Marks[i]
			got = fmt.Sprintf("%s<%s>%s", got[:m.Start], got[m.Start:m.End], got[m.End:])
		}
		if origin.Pinned {
			got += " pinned"
		}
		if err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", source, got, err, want)
		}
	}
}
