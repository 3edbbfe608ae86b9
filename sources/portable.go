package sources

import "paperpipe/internal/storage/vfs"

// Portable is an Input in a form that can be sent to another machine. It holds the secrets of links.
type Portable struct {
	Name, Layout, Format, Compression string
	Joined                            bool
	Units                             [][]PortableFile // a file, or a pair
}

// PortableFile is one of a Portable's files.
type PortableFile struct {
	Name string
	vfs.Info
}

// Portable returns false for an input that only this process can read, such as a pipe.
func (in *Input) Portable() (Portable, bool) {
	p := Portable{Name: in.Name, Layout: in.Layout, Format: in.Format, Compression: in.Compression, Joined: in.joined}
	for _, u := range in.units {
		var files []PortableFile
		for _, f := range u.files() {
			var err error
			if f.Path, err = vfs.Portable(f.Path); err != nil || f.spooled {
				return Portable{}, false
			}
			files = append(files, PortableFile{f.name, f.Info})
		}
		p.Units = append(p.Units, files)
	}
	return p, true
}

// Input returns an input that gives the same chunks as the one that p was made of.
func (p Portable) Input(o Options) (*Input, error) {
	s, err := newSettings(o)
	if err != nil {
		return nil, err
	}
	units := make([]*unit, len(p.Units))
	for i, files := range p.Units {
		units[i] = &unit{file: file{Info: files[0].Info, name: files[0].Name}}
		if len(files) > 1 {
			units[i].target = &file{Info: files[1].Info, name: files[1].Name}
		}
	}
	in := s.input(units...)
	in.Name, in.Layout, in.Format, in.Compression, in.joined = p.Name, p.Layout, p.Format, p.Compression, p.Joined
	return in, nil
}
