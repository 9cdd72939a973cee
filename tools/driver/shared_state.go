package driver

import (
	"fmt"
	"net/url"
	"os"

	"rocky/exec/state"
	"rocky/exec/state/objects"
	"rocky/parse/config"
	"rocky/tools/workspace"
)

// SharedState returns a project's backend, or nil if its state is local.
func (o Options) SharedState(project *config.Project) (*state.Shared, error) {
	if project == nil || !project.State.IsRemote() {
		return nil, nil
	}
	settings, unset := project.SharedState(o.LookupEnv())
	if unset != nil {
		return nil, unset
	}
	shared := &state.Shared{RemoteState: settings, Objects: objects.Open(&settings)[0]}
	if o.StateNamespace != "" {
		shared.Namespace = "namespace." + url.PathEscape(o.StateNamespace) + "."
	}
	return shared, nil
}

// share gives a store the backend of a project, which is read only if a record is.
func (o Options) share(store state.Store, project func() *config.Project) state.Store {
	store.Remote = func() (*state.Shared, error) { return o.SharedState(project()) }
	store.Unsent = func(err error) error {
		if project().State.OnUploadFailure == "fail" {
			return err
		}
		fmt.Fprintln(os.Stderr, "warning:", err)
		return nil
	}
	return store
}

// configIfValid is for a command that reads the history, and so must work while rocky.toml has a mistake.
func (o Options) configIfValid() *config.Project {
	w, err := workspace.Open(o.Place, o.LookupEnv())
	if err != nil {
		return nil
	}
	defer w.Close()
	return w.Config
}
