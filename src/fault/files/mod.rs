//! Inputs that are not found, or are not what the link needs.

pub mod absent;
pub mod architecture;
pub mod bare_name;
pub mod in_libc;
pub mod misnamed;
pub mod module;
pub mod nearby;
pub mod no_index;
pub mod non_pic;
pub mod not_built;
pub mod nvlink;
pub mod placeholder;
pub mod program;
pub mod removed;
pub mod start_file;
pub mod static_link;
pub mod stray_word;
pub mod stub;
pub mod truncated;
pub mod twin;
pub mod unreadable;
pub mod versioned;

use super::{Change, Choice, Fault, StandIn};
use crate::format::kind::{Kind, Stub};
use crate::host::disk::FileRef;
use crate::link::InputId;
use crate::link::phrase::quoted;
use crate::link::places::Places;
use crate::link::reach::Reach;
use crate::link::search::{Name, archive_name, shared_name};
use crate::link::{Input, Link};
use crate::text::{file_name, folder_of, os};
use std::ffi::OsString;
use std::path::Path;

/// An input that is found.
#[derive(Clone, Copy)]
pub struct Present<'a> {
    pub link: &'a Link,
    pub id: InputId,
    pub input: &'a Input,
    pub file: FileRef,
}

impl Present<'_> {
    pub fn explained(&self, text: String) -> Fault {
        Fault::explained(self.input.name.stem(), text)
    }
}

/// An input that is not found.
pub struct Missing<'a> {
    pub link: &'a Link,
    pub reach: &'a Reach,
    pub id: InputId,
    pub input: &'a Input,
    pub places: &'a Places<'a>,
}

impl Missing<'_> {
    pub fn explained(&self, text: String) -> Fault {
        Fault::explained(self.input.name.stem(), text)
    }

    pub fn is_library(&self) -> bool {
        takeover::triggers::is_library_name(crate::text::raw(&self.file_names()[0]))
    }

    pub fn substitute(&self, file: FileRef, problem: &str) -> Change {
        Change::Substitute { input: self.id, with: StandIn::for_input(self.input, file, problem.into()) }
    }

    pub fn choice(&self, file: FileRef, problem: &str) -> Choice {
        Choice::using(file, self.substitute(file, problem))
    }

    /// Takes the input off the line. `None` if a linker script names it, or if nothing would show that it was needed:
    /// a shared library may leave symbols undefined.
    pub fn dropping(&self) -> Option<Change> {
        let (link, item) = (self.link, self.link.item(self.input));
        let is_lost = |name| !crate::link::provided::by_the_linker(link, name) && !super::loading::is_a_hosts(name);
        let hides_its_use = match link.output_kind {
            crate::link::OutputKind::Library => link.resolution().unresolved().any(|(name, _)| is_lost(name)),
            kind => kind == crate::link::OutputKind::Object,
        };
        if hides_its_use || self.script().is_some() || link.unreadable().is_some() {
            return None;
        }
        Some(Change::replacing(&link.line.words, item.words.clone(), &[]))
    }

    /// The linker script that names it.
    pub fn script(&self) -> Option<FileRef> {
        self.link.scripts.iter().find(|(item, _)| *item == self.input.item).map(|(_, script)| *script)
    }

    pub fn word(&self) -> String {
        quoted(&self.input.name.word())
    }

    /// The names of the files that would do, the best first. Where only archives are taken, a shared library is
    /// still enough for the `static` mend.
    pub fn file_names(&self) -> Vec<OsString> {
        let stem = self.input.name.stem();
        match &self.input.name {
            Name::Path(path) => vec![os(file_name(path)).into()],
            Name::LibraryFile(file) => vec![file.clone()],
            Name::Library(_) if self.input.state.archives_only => vec![archive_name(&stem), shared_name(&stem)],
            Name::Library(_) => vec![shared_name(&stem), archive_name(&stem)],
        }
    }

    /// For an input given by path, the folder that it should be in.
    pub fn folder(&self) -> Option<&Path> {
        if let Name::Path(path) = &self.input.name { Some(folder_of(path)) } else { None }
    }

    /// The folders that the linker looked in.
    pub fn searched(&self) -> Vec<&Path> {
        self.folder().map_or_else(|| self.link.search.all_folders().collect(), |folder| vec![folder])
    }
}

/// Whether it is known which symbols each input has.
pub fn is_readable(link: &Link) -> bool {
    link.inputs.iter().all(has_known_symbols) && link.unreadable().is_none()
}

fn has_known_symbols(input: &Input) -> bool {
    input.file.is_some_and(|file| {
        matches!(
            file.kind(),
            Kind::Object | Kind::Archive | Kind::Shared | Kind::Stub(Stub::Empty | Stub::EmptyArchive)
        )
    })
}
