package parse

import (
	"rocky/artifacts"
	"rocky/artifacts/diag"
	"rocky/parse/config"
	"rocky/parse/ident"
)

// Generated parses a model that has no file, as those do that a pipeline stands for. The target is as the warehouse stores it.
func Generated(source diag.File, settings *config.Model, target ident.Table, s *Settings) (*Model, *Body, *Notes) {
	in := &Inputs{Source: source, Settings: s}
	m, body := newModel(in, settings), &Body{File: source, SQL: source.Text, Placeholders: config.IsIncremental(settings.Strategy.Type)}
	m.Target, m.HomeSchema = target, ""
	if placed := s.Placement.Place(target.Schema); placed != target.Schema {
		m.Target.Schema, m.HomeSchema = s.Dialect.Case.Stored(ident.Of(placed)), target.Schema
	}
	m.parseBody(in, settings, body)
	notes := newNotes(config.Document{}, settings)
	m.InterfaceDigest, m.Body, m.Notes = artifacts.DigestOf(&m.Interface), artifacts.DigestOf(body), artifacts.DigestOf(notes)
	return m, body, notes
}
