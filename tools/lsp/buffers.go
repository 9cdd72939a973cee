package lsp

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"rocky/parse/dsl"
	"rocky/parse/ident"
	"rocky/tools/driver"
	"rocky/tools/workspace"
)

// buffer is one version of an open file. It is immutable.
type buffer struct {
	uri     uri.URI
	version int32
	// raw is as the editor has it. text is as the compiler reads it, with the same positions.
	raw, text string
	overlay   *workspace.Buffer
	// project is nil for a file that is in none, and path is then only its name.
	project *project
	path    string
}

func (b buffer) with(version int32, raw string) *buffer {
	b.version, b.raw, b.text = version, raw, workspace.UnixLines(raw)
	if rest, marked := strings.CutPrefix(b.text, "\uFEFF"); marked {
		b.text = " " + rest
	}
	b.overlay = workspace.NewBuffer(b.text)
	return &b
}

// fileOf returns "" for what is no file of a kind that a project has.
func fileOf(document uri.URI) string {
	if !document.IsFile() || !slices.Contains([]string{".sql", ".toml", dsl.Extension}, ident.Lower(path.Ext(document.Path()))) {
		return ""
	}
	return filepath.Clean(document.FsPath())
}

func (s *server) didOpen(params *protocol.DidOpenTextDocumentParams) {
	document := params.TextDocument
	file := fileOf(document.URI)
	if file == "" {
		return
	}
	s.mu.Lock()
	b := buffer{uri: document.URI}.with(document.Version, document.Text)
	s.place(file, b, s.projectOf(filepath.Dir(file)))
	s.mu.Unlock()
	if b.project == nil && filepath.Ext(file) != ".toml" {
		s.show(protocol.MessageTypeWarning, b.path+" is not checked: there is "+workspace.ErrNoProject.Error())
	}
}

// place gives a new buffer to a project, which may be nil.
func (s *server) place(file string, b *buffer, p *project) {
	if s.buffers[file], b.project, b.path = b, p, filepath.Base(file); p != nil {
		b.path = p.pathOf(file)
		p.tell("", driver.Change{})
	}
}

func (s *server) didChange(params *protocol.DidChangeTextDocumentParams) {
	s.mu.Lock()
	defer s.mu.Unlock()
	file := fileOf(params.TextDocument.URI)
	if b := s.buffers[file]; b != nil {
		if s.buffers[file] = b.with(params.TextDocument.Version, applyChanges(b.raw, params.ContentChanges)); b.project != nil {
			b.project.tell(b.path, driver.Change{})
		}
	}
}

func (s *server) didClose(params *protocol.DidCloseTextDocumentParams) {
	s.mu.Lock()
	defer s.mu.Unlock()
	file := fileOf(params.TextDocument.URI)
	if b := s.buffers[file]; b != nil && b.project != nil {
		b.project.tell("", driver.Change{})
	}
	delete(s.buffers, file)
}

func (s *server) didSave(params *protocol.DidSaveTextDocumentParams) {
	s.changedOnDisk(params.TextDocument.URI)
}

// didChangeWatchedFiles is for a client that watches unasked. The server has its own watch.
func (s *server) didChangeWatchedFiles(params *protocol.DidChangeWatchedFilesParams) {
	for _, change := range params.Changes {
		s.changedOnDisk(change.URI)
	}
}

func (s *server) changedOnDisk(document uri.URI) {
	file := fileOf(document)
	if filepath.Base(file) == workspace.ConfigFile {
		s.route()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.projects {
		if changed := p.pathOf(file); file != "" && filepath.IsLocal(changed) {
			p.tell("", driver.Change{Files: []string{changed}})
		}
	}
}

func (s *server) didChangeWorkspaceFolders(params *protocol.DidChangeWorkspaceFoldersParams) {
	s.mu.Lock()
	for _, removed := range params.Event.Removed {
		s.folders = slices.DeleteFunc(s.folders, func(folder string) bool { return folder == removed.URI.FsPath() })
	}
	s.addFolders(params.Event.Added)
	s.mu.Unlock()
	s.route()
}

func (s *server) addFolders(folders []protocol.WorkspaceFolder) {
	for _, folder := range folders {
		if folder.URI.IsFile() {
			s.folders = append(s.folders, folder.URI.FsPath())
		}
	}
}

// rootOf returns the project's folder as the command line would find it from another, or "".
// With no rocky.toml, that is the one above a folder of models that holds the other.
func (s *server) rootOf(dir string) string {
	place := workspace.Place{Dir: dir, Config: s.config()}
	if root, err := place.Root(); err == nil && (place.Config != "" || hasConfig(root)) {
		return root
	}
	for below := ""; dir != below; dir, below = filepath.Dir(dir), dir {
		if filepath.Base(dir) == workspace.ModelsFolder {
			return filepath.Dir(dir)
		}
	}
	return ""
}

func hasConfig(root string) bool {
	_, err := os.Stat(filepath.Join(root, workspace.ConfigFile))
	return err == nil
}

// config returns the absolute path of the one that the options name, or "".
func (s *server) config() string {
	if s.options.Config == "" || filepath.IsAbs(s.options.Config) {
		return s.options.Config
	}
	return filepath.Join(s.options.Dir, s.options.Config)
}

// projectOf starts the project of a folder if need be. It returns nil if there is none.
func (s *server) projectOf(dir string) *project {
	root := s.rootOf(dir)
	if root != "" && s.projects[root] == nil && s.ctx.Err() == nil {
		s.projects[root] = s.startProject(root)
	}
	return s.projects[root]
}

// route gives each buffer to the project that it is in now. It ends those that are gone, or that the editor has left.
func (s *server) route() {
	s.mu.Lock()
	defer s.mu.Unlock()
	used := map[*project]bool{}
	for _, folder := range s.folders {
		used[s.projectOf(folder)] = true
	}
	for file, b := range s.buffers {
		p := s.projectOf(filepath.Dir(file))
		if used[p] = true; p != b.project {
			if s.place(file, new(*b), p); b.project != nil {
				b.project.tell("", driver.Change{})
			}
		}
	}
	for root, p := range s.projects {
		inFolder := slices.ContainsFunc(s.folders, func(folder string) bool { return strings.HasPrefix(root, folder+string(filepath.Separator)) })
		if !used[p] && (!inFolder || !hasConfig(root)) {
			p.stop()
			delete(s.projects, root)
		}
	}
}

// followConfigs notices a rocky.toml that comes or goes where no project watches.
func (s *server) followConfigs() {
	ticker := time.NewTicker(2 * time.Second)
	defer ticker.Stop()
	for {
		select {
		case <-s.ctx.Done():
			return
		case <-ticker.C:
			s.route()
		}
	}
}
