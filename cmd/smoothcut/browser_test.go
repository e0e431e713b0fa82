package main

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// markupName is a vertex's name that would run if a page took it for markup.
const markupName = "</title><script>console.error(1)</script>"

// browser is a tab that notes what a page logs and requests.
type browser struct {
	ctx    context.Context
	lock   sync.Mutex
	events []string
}

func newBrowser(t *testing.T) *browser {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0)) // as root it does not start otherwise
	programs := []string{"chromium", "chromium-browser", "google-chrome"}
	at := slices.IndexFunc(programs, func(name string) bool { _, err := exec.LookPath(name); return err == nil })
	if at < 0 {
		t.Skip("there is no Chromium on the PATH")
	}
	ctx, stop := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, append(options, chromedp.ExecPath(programs[at]))...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	b := &browser{ctx: ctx}
	if err := chromedp.Listen(ctx, b.note); err != nil {
		t.Fatal(err)
	}
	return b
}

func (b *browser) note(event any) {
	b.lock.Lock()
	defer b.lock.Unlock()
	switch event := event.(type) {
	case *network.EventRequestWillBeSent:
		if !strings.HasPrefix(event.Request.URL, "data:") {
			b.events = append(b.events, "request "+event.Request.URL)
		}
	case *log.EventEntryAdded:
		b.events = append(b.events, "log "+event.Entry.Text)
	case *runtime.EventConsoleAPICalled, *runtime.EventExceptionThrown:
		b.events = append(b.events, "script")
	}
}

// view is what a reader sees of a page.
type view struct {
	Text             string
	Scripts, Figures int
	Dark, Overflows  bool
	// Events are those after the request for the page itself.
	Events []string
}

const describePage = `({
	Text: document.body.textContent,
	Scripts: document.scripts.length,
	Figures: [...document.querySelectorAll("figure svg")].filter(svg => svg.getBoundingClientRect().height > 50).length,
	Dark: parseInt(getComputedStyle(document.body).backgroundColor.slice("rgb(".length)) < 128,
	Overflows: document.documentElement.scrollWidth > innerWidth,
})`

func (b *browser) open(path, scheme string, width int64) (view, error) {
	if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia,
		emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}); err != nil {
		return view{}, err
	}
	address := (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String()
	if err := chromedp.Do(b.ctx, chromedp.EmulateViewport(width, 800), chromedp.Navigate(address)); err != nil {
		return view{}, err
	}
	v, err := chromedp.Run(b.ctx, chromedp.Evaluate[view](describePage))
	b.lock.Lock()
	defer b.lock.Unlock()
	if len(b.events) == 0 || b.events[0] != "request "+address {
		return v, fmt.Errorf("the browser's events %q do not begin with the page's request", b.events)
	}
	v.Events, b.events = b.events[1:], nil
	return v, err
}

func TestReportsInABrowser(t *testing.T) {
	b, folder := newBrowser(t), t.TempDir()
	edges := strings.ReplaceAll("source,target\n@,b\n@,c\nb,c\nc,d\nd,e\nd,f\ne,f\n", "@", markupName)
	if err := os.WriteFile(filepath.Join(folder, "a&amp;b.csv"), []byte(edges), 0o666); err != nil {
		t.Fatal(err)
	}
	for command, showsNames := range map[string]bool{
		"cluster --detector canny": true, "embed": true, "compare --repeat 2": false, "tune": false, "blocks": false, "solve --laplacian": false,
	} {
		cmd := exec.CommandContext(t.Context(), "smoothcut", append(strings.Fields(command), "a&amp;b.csv", "--report", "page.html")...)
		cmd.Dir = folder
		if printed, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", command, err, printed)
		}
		for scheme, width := range map[string]int64{"light": 1200, "dark": 360} {
			v, err := b.open(filepath.Join(folder, "page.html"), scheme, width)
			if err != nil {
				t.Fatal(err)
			}
			if !strings.Contains(v.Text, "a&amp;b.csv") || showsNames && !strings.Contains(v.Text, markupName) {
				t.Errorf("%s: a name did not stay text", command)
			}
			if v.Text = ""; len(v.Events) > 0 || v.Scripts > 0 || v.Figures < 2 || v.Overflows || v.Dark != (scheme == "dark") {
				t.Errorf("%s, %s and %d pixels wide: %+v", command, scheme, width, v)
			}
		}
	}
}

// mapState is what the map of the clusters shows.
type mapState struct {
	Title, Text string
	// CircleCount counts the visible circles that open.
	CircleCount int
	Overflows   bool
}

const describeMap = `(() => {
	const findVisible = selector => [...document.querySelectorAll(selector)].filter(element => element.getClientRects().length > 0);
	return {
		Title: findVisible(".map h3").map(heading => heading.textContent).join("|"),
		Text: document.querySelector(".map").innerText,
		CircleCount: findVisible(".map svg a").length,
		Overflows: document.documentElement.scrollWidth > innerWidth,
	};
})()`

// writeNestedCliques writes 2 groups of 3 cliques of 6 vertices. Each vertex's name starts with markupName.
func writeNestedCliques(t *testing.T, directory string) {
	t.Helper()
	var edges, attributes strings.Builder
	edges.WriteString("source,target\n")
	attributes.WriteString("id,<b>team</b>\n")
	for u := range 36 {
		fmt.Fprintf(&attributes, "%s%d,<img src=x>%d\n", markupName, u, u/6)
		for v := range u {
			if u/6 == v/6 || u/18 == v/18 && u%6 == v%6 && u%6 < 2 || u == 18 && v == 0 {
				fmt.Fprintf(&edges, "%s%d,%[1]s%[3]d\n", markupName, u, v)
			}
		}
	}
	for name, text := range map[string]string{"edges.csv": edges.String(), "attributes.csv": attributes.String()} {
		if err := os.WriteFile(filepath.Join(directory, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func TestClusterMapOpensLevelByLevel(t *testing.T) {
	b, directory := newBrowser(t), t.TempDir()
	writeNestedCliques(t, directory)
	cmd := exec.CommandContext(t.Context(), "smoothcut", strings.Fields("cluster edges.csv -k 6 --levels 2,6 --vertex-table attributes.csv --report page.html")...)
	cmd.Dir = directory
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	// checkMap runs the actions, and compares the map's heading and circles.
	checkMap := func(expectedTitle string, expectedCircleCount int, actions ...chromedp.Action[chromedp.Void]) mapState {
		t.Helper()
		if err := chromedp.Do(b.ctx, actions...); err != nil {
			t.Fatal(err)
		}
		state, err := chromedp.Run(b.ctx, chromedp.Evaluate[mapState](describeMap))
		if err != nil || state.Title != expectedTitle || state.CircleCount != expectedCircleCount || state.Overflows {
			t.Fatalf("got %+v and the error %v, expected %q with %d circles", state, err, expectedTitle, expectedCircleCount)
		}
		return state
	}
	for scheme, width := range map[string]int64{"light": 1200, "dark": 360} {
		if _, err := b.open(filepath.Join(directory, "page.html"), scheme, width); err != nil {
			t.Fatal(err)
		}
		checkMap("all 6 clusters", 6)
		checkMap("all 2 clusters of level_1", 2, chromedp.Click(".initial .tabs a"))
		checkMap("cluster 0 of level_1", 3, chromedp.Click(".view:target svg a circle"))
		state := checkMap("cluster 0", 6, chromedp.KeyEvent("\t\r"))
		if !strings.Contains(state.Text, markupName+"0") || !strings.Contains(state.Text, "<b>team</b>: <img src=x>0 (100%, elsewhere 0%)") || !strings.Contains(state.Text, "density 1") {
			t.Errorf("the cluster's description is %q", state.Text)
		}
		checkMap("all 6 clusters", 6, chromedp.Click(".leaf:target nav a"))
		b.lock.Lock()
		if len(b.events) > 0 {
			t.Errorf("opening the clusters caused the events %q", b.events)
		}
		b.lock.Unlock()
	}
}
