//! What a linker reads and ldmend cannot. Taken for empty, such a file would make the libraries that only it
//! calls seem unused, and the link would still succeed without them.

use super::Link;
use crate::command::linker::{Meaning, State};
use crate::format::bitcode;
use crate::format::kind::{Kind, Stub};
use crate::host::disk::FileRef;
use crate::link::search::Name;
use crate::text::{os, path, shown};
use std::path::Path;

impl Link {
    /// Why ldmend's account of this link's symbols has a gap. Ask after the mend is planned: an archive's members
    /// are read only as they are wanted.
    pub fn unreadable(&self) -> Option<String> {
        if let Some(item) = self.line.all(Meaning::Redirects).next() {
            let option = shown(&self.line.words[item.words.start]);
            return Some(format!("{option} changes which files the linker opens, and ldmend does not follow it"));
        }
        self.unreadable_script().or_else(|| self.unreadable_object()).or_else(|| self.unreadable_archive())
    }

    /// The file that a script includes: in the working folder, along the search, or beside it.
    pub(super) fn included(&self, script: FileRef, name: &[u8]) -> Option<FileRef> {
        let along_search = || self.search.find(&Name::LibraryFile(os(name).into()), State::default());
        self.disk().file(path(name)).or_else(along_search).or_else(|| self.disk().file_in(script.folder(), os(name)))
    }

    fn unreadable_script(&self) -> Option<String> {
        let mut named = self.line.values(Meaning::Script).filter_map(|name| self.disk().file(Path::new(name)));
        let is_unknown =
            |file: &FileRef| matches!(file.kind(), Kind::Stub(Stub::Text) | Kind::Unknown | Kind::Oversized);
        if let Some(file) = named.find(is_unknown) {
            return Some(format!("ldmend cannot read the linker script {}", shown(&file.path)));
        }
        let has_startup = |file: &&FileRef| matches!(file.kind(), Kind::Script(script) if !script.startup.is_empty());
        let file = self.all_scripts.iter().find(has_startup)?;
        Some(format!("the linker script {} has STARTUP, which ldmend does not follow", shown(&file.path)))
    }

    /// Bitcode from before LLVM 5 has no symbol table, nor has that of a module with no data layout.
    fn unreadable_object(&self) -> Option<String> {
        let is_unread = |bytes| bitcode::is_bitcode(bytes) && bitcode::symbols(bytes).is_none();
        let holds_one = |file: FileRef| match file.archive() {
            Some(archive) => archive.survey().flatten().any(|member| is_unread(member.bytes)),
            None => is_unread(file.bytes()),
        };
        // That spares a large link the resolution of its symbols.
        self.inputs.iter().filter_map(|input| input.file).find(|file| !self.is_runtime(file) && holds_one(file))?;
        let loaded = self.resolution().loaded.iter().find(|loaded| is_unread(loaded.bytes))?;
        Some(format!("{} is LLVM bitcode with no table of its symbols", shown(os(loaded.name))))
    }

    fn unreadable_archive(&self) -> Option<String> {
        let archives = self.inputs.iter().filter_map(|input| input.file);
        let mut archives = archives.filter(|file| matches!(file.kind(), Kind::Archive));
        let file = archives.find(|file| file.archive().is_none_or(|archive| archive.has_failed()))?;
        Some(format!("ldmend cannot read all members of {}", shown(&file.path)))
    }
}
