package driver

import "rocky/artifacts"

// OutsideKey returns the key of a stage that runs before there is a project to compile, such as an import.
func OutsideKey(stage string, in artifacts.Inputs) artifacts.Key {
	return artifacts.NewKey(toolIdentity(), stage, in)
}

// CacheAt returns the cache of a project at root, which need not exist yet.
func (o Options) CacheAt(root string) Cache { return o.cacheAt(root) }
