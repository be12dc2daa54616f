//! The files in the build's own folders.

use super::Reach;
use crate::format::kind::Kind;
use crate::host::disk::real;
use crate::host::sources;
use crate::link::Link;
use crate::text::{file_name, folder_of, raw};
use bstr::ByteSlice;
use rustc_hash::FxHashSet;
use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};

/// How many entries of folders, and how many bytes of sources, are read.
pub const MAX_ENTRIES: usize = 200_000;
const MAX_BYTES: usize = 1 << 30;

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    C,
    Fortran,
}

/// `None` for a header too.
pub fn language(file: &Path) -> Option<Language> {
    match &raw(file.extension()?).to_ascii_lowercase()[..] {
        b"c" | b"cc" | b"cpp" | b"cxx" | b"c++" | b"cu" | b"hip" | b"y" | b"l" => Some(Language::C),
        b"f" | b"for" | b"ftn" | b"f77" | b"f90" | b"f95" | b"f03" | b"f08" | b"fpp" => Some(Language::Fortran),
        _ => None,
    }
}

impl Reach {
    /// Shows each file to `visit`, which returns how many bytes it read. Returns whether a limit cut that short.
    pub(super) fn visit_own_files(&self, link: &Link, mut visit: impl FnMut(&Path) -> usize) -> bool {
        let (mut unread, mut seen) = (VecDeque::from(self.own_folders(link)), FxHashSet::default());
        let (mut entries, mut bytes) = (0, 0);
        while let Some(folder) = unread.pop_front() {
            if !seen.insert(folder.clone()) {
                continue;
            }
            let mut listing: Vec<_> =
                fs::read_dir(&folder).into_iter().flatten().flatten().take(MAX_ENTRIES + 1).collect();
            listing.sort_by_key(fs::DirEntry::file_name);
            entries += listing.len();
            if entries > MAX_ENTRIES || bytes > MAX_BYTES {
                return true;
            }
            for entry in listing {
                let (file, Ok(kind)) = (entry.path(), entry.file_type()) else { continue };
                let name = file_name(&file);
                if !kind.is_dir() {
                    bytes += visit(&file);
                } else if !name.starts_with(b".") || name == b".libs" {
                    unread.push_back(file);
                }
            }
        }
        false
    }

    /// The working folder, those of the line's sources and objects, and the sources of a separate build folder.
    fn own_folders(&self, link: &Link) -> Vec<PathBuf> {
        let working = real(Path::new("."));
        let objects =
            link.inputs.iter().filter_map(|input| input.file).filter(|file| matches!(file.kind(), Kind::Object));
        let objects = objects.filter(|file| !file.name().contains_str("crt") && file.folder() != std::env::temp_dir());
        let sources = self.compiler_line().files().filter(|file| language(file).is_some());
        let named: FxHashSet<&Path> = objects.map(|file| file.folder()).chain(sources.map(folder_of)).collect();
        let mut others: Vec<_> =
            named.into_iter().map(real).chain(working.ancestors().find_map(sources::of_build_folder)).collect();
        others.sort();
        [working].into_iter().chain(others).collect()
    }
}
