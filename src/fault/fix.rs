//! The permanent fix of a fault, as data. The journal keeps it, and the report finds the place for it.

use super::{Action, Finding};
use crate::command::driver::Line;
use crate::link::search::stem;
use crate::text::{Word, file_name, folder_of, joined, raw};
use bstr::ByteSlice;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

/// GCC takes any `-Wno-` flag in silence, so the line still suits both compilers.
pub const QUIET: &str = "-Wno-unused-command-line-argument";

/// The linker's options that make it take archives only.
const SWITCHES: &[&str] = &["-static", "--static", "-Bstatic", "--Bstatic", "-dn", "--dn", "-non_shared"];

/// Words are written as for a compiler's line: `-Wl,-rpath,DIR`, not `-rpath DIR`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", tag = "kind")]
pub enum Fix {
    /// Write other words, or none, where these came from.
    Replace { words: Vec<Word>, with: Vec<Word> },
    /// Add these words after the last library of the target that was linked.
    Append { words: Vec<Word> },
    /// Run this command once.
    Run { command: Vec<Word> },
    /// Load this module before the build, and with `to_run` wherever the program runs.
    Load { module: Word, to_run: bool },
    /// Write these words for the flag that asks for archives. Unless the whole `program` turns dynamic, that is
    /// only a library's own flag, such as `-static-libstdc++`.
    DropStatic { with: Vec<Word>, program: bool },
    /// What to name where the build takes one file and no flag, as in CMake's `IMPORTED_LOCATION`.
    OneFile { file: Word },
    /// Another way, in a sentence, that changes the machine and not the build.
    Otherwise { text: String },
    /// One that a later release wrote.
    #[serde(other)]
    Unknown,
}

pub fn is_switch(word: &Word) -> bool {
    SWITCHES.iter().any(|known| word.0 == *known)
}

pub fn run_path_flags(folders: impl Iterator<Item = PathBuf>) -> Vec<Word> {
    folders.map(|folder| Word(joined(&[b"-Wl,-rpath,", raw(&folder)]))).collect()
}

/// The words of a finding that name its library, and the switch that asked for the archive.
pub fn library_and_switch(finding: &Finding) -> (&[Word], Option<&Word>) {
    match finding.words.split_last() {
        Some((last, library)) if is_switch(last) => (library, Some(last)),
        _ => (&finding.words, None),
    }
}

/// Whether these words are `-lNAME`, which takes a shared library as readily as an archive.
pub fn is_searched(words: &[Word]) -> bool {
    words.first().is_some_and(|word| raw(word).starts_with(b"-l") && !raw(word).starts_with(b"-l:"))
}

/// A file to name for an archive that nvlink cannot read. glibc's empty archives supply nothing, and neither does its
/// `libc_nonshared.a`, which every program links anyway. A shared library would make CMake give nvcc `-Wl,-rpath`.
fn readable_beside(archive: &Path) -> Option<PathBuf> {
    let is_empty = std::fs::metadata(archive).is_ok_and(|about| about.len() == 8);
    let shared = folder_of(archive).join(joined(&[raw(stem(file_name(archive))), b".so"]));
    let nonshared = is_empty.then(|| folder_of(archive).join("libc_nonshared.a"));
    nonshared.into_iter().chain([shared]).find(|file| file.exists())
}

/// The names are those of `--off`, which never change.
fn otherwise(finding: &Finding) -> Option<Fix> {
    let subject = &finding.subject;
    // The first never has an archive, and glibc's libm-2.36.a is there but cannot be used.
    let has_no_archive = subject.0 == "libgcc_s" || raw(subject).starts_with_str("libm-2.");
    let text = match finding.mend.0 {
        "stub" => "Or restore the real file.".into(),
        "non-pic" => "Or build the archive again with -fPIC.".into(),
        "versioned" => format!("Or make a link named {subject}.so beside it."),
        "static" if !has_no_archive => format!("Or install {subject}.a."),
        _ => return None,
    };
    Some(Fix::Otherwise { text })
}

/// The fix that links a shared library, which `library` names, in the place of the finding's words.
pub fn for_shared(finding: &Finding, library: Vec<Word>, turns_dynamic: bool, run_path: &[Word]) -> Vec<Fix> {
    let (words, switch) = library_and_switch(finding);
    let with = if turns_dynamic {
        library
    } else if switch.is_some() {
        let (push, pop) = (Word::new("-Wl,--push-state,-Bdynamic"), Word::new("-Wl,--pop-state"));
        [&[push], &library[..], &[pop], run_path].concat()
    } else {
        [&library, run_path].concat()
    };
    let replace = (with != words).then(|| Fix::Replace { words: words.into(), with });
    let drop_static = Fix::DropStatic { with: run_path.into(), program: turns_dynamic };
    replace.into_iter().chain([drop_static]).chain(otherwise(finding)).collect()
}

/// The fix that follows from what was done, for a finding that brings none of its own.
pub fn implied(finding: &Finding, turns_dynamic: bool, run_path: &[Word]) -> Vec<Fix> {
    let (library, switch) = library_and_switch(finding);
    let replace = |words: &[Word], with| Fix::Replace { words: words.into(), with };
    let for_host = || match library {
        [option, name] if option.0 == "-l" => vec![Word::new("-Xlinker"), Word(joined(&[b"-l", raw(name)]))],
        _ => [&[Word::new("-Xlinker")], library].concat(),
    };
    match &finding.action {
        Action::Translated { to } | Action::Retyped { to } => vec![replace(&finding.words, to.clone())],
        Action::Removed => vec![replace(&finding.words, Vec::new())],
        Action::Silenced => {
            let line = Line::parse(finding.words.iter().map(|word| word.0.clone()).collect());
            let flags = line.items.iter().map(|item| Word::all(line.words_of(item)));
            flags.map(|flag| replace(&flag, [&[Word::new(QUIET)], &flag[..]].concat())).collect()
        }
        Action::LeftOut => [replace(library, Vec::new())].into_iter().chain(otherwise(finding)).collect(),
        Action::HiddenFromNvlink => {
            let other = library.first().and_then(|archive| readable_beside(archive.0.as_ref()));
            let one_file = other.map(|file| Fix::OneFile { file: Word::new(file) });
            [replace(library, for_host())].into_iter().chain(one_file).collect()
        }
        Action::GivenToNvlink { files } => vec![replace(library, [files.clone(), for_host()].concat())],
        Action::LinkedArchive { file } => {
            let with = if finding.subject.0 == "libgcc_s" { Word::new("-lgcc_eh") } else { file.clone() };
            [replace(library, vec![with])].into_iter().chain(otherwise(finding)).collect()
        }
        Action::LinkedShared { file } => {
            let named = if switch.is_some() && is_searched(library) { library.into() } else { vec![file.clone()] };
            [for_shared(finding, named, turns_dynamic, run_path), vec![Fix::OneFile { file: file.clone() }]].concat()
        }
        Action::Added { file } => vec![Fix::Append { words: [std::slice::from_ref(file), run_path].concat() }],
        _ => Vec::new(),
    }
}
