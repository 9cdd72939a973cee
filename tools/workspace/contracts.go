package workspace

import (
	"fmt"
	"path"

	"rocky/artifacts/diag"
	"rocky/parse/config"
	"rocky/parse/ident"
)

func (s *scanner) findContracts(named string) error {
	switch {
	case named == "" && isDir(s.Abs(ContractsFolder)):
		s.walkContracts(ContractsFolder, false)
	case named == "":
	case !isDir(s.Abs(named)):
		return fmt.Errorf("there is no folder %s for the contracts", s.Abs(named))
	default:
		s.walkContracts(named, true)
	}
	return nil
}

func (s *scanner) walkContracts(dir string, explicit bool) {
	c := s.list(dir)
	for _, name := range c.contracts {
		s.addContract(path.Join(dir, name), explicit)
	}
	for _, name := range c.folders {
		s.walkContracts(path.Join(dir, name), explicit)
	}
}

// ContractName returns, in lower case, the name of the model that a file is the contract of, or "" for any other file.
func ContractName(file string) string {
	if name := path.Base(file); hasSuffixFold(name, config.ContractSuffix) {
		return ident.Lower(name[:len(name)-len(config.ContractSuffix)])
	}
	return ""
}

// addContract lets a contract in the folder that the user named replace one that was only found.
func (s *scanner) addContract(file string, explicit bool) {
	model := ContractName(file)
	if other := s.Contracts[model]; other != nil && other.Path != file && other.Explicit == explicit {
		problem := diag.New(diag.BadConfig, diag.Location{File: file}, "the model %q has another contract, %s", model, other.Path)
		s.Problems = append(s.Problems, problem.WithHelp("keep one of the two"))
		return
	}
	s.Contracts[model] = &Contract{File{file, s.Stamp(file)}, explicit}
}
