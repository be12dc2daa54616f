//! Where words go that a link lacked: on the target that was linked, in the idiom of its build system.

mod automake;
mod call;
mod cmake;
mod make;
mod meson;
mod python;

use super::explain::Sample;
use super::fix::{self, Edit, shell_line, spaced};
use super::origin::Site;
use super::origin::document::{Document, DocumentCache};
use super::origin::line::Hit;
use super::project::Project;
use super::{package, terms};
use crate::journal::context::Place;
use crate::text::{Word, raw};
use bstr::ByteSlice;

pub use automake::move_flags;

pub enum Placement {
    /// None if the words are there already.
    Edits(Vec<Edit>),
    /// A line for a shell.
    Command(Vec<u8>),
    /// What the user must do, in a sentence.
    ByHand(String),
}

/// What a build file must gain.
struct Addition {
    document: Document,
    /// Each text, with its offset in the file.
    texts: Vec<(usize, Vec<u8>)>,
}

impl Addition {
    fn to(document: Document) -> Addition {
        Addition { document, texts: Vec::new() }
    }

    /// Adds a line after the one that this offset lies in, unless the file has it.
    fn line_after(&mut self, offset: usize, line: &[u8]) {
        let text = &self.document.text;
        if text.lines().any(|own| own.trim_ascii() == line.trim_ascii()) {
            return;
        }
        let end = text[offset..].find_byteset(b"\r\n").map_or(text.len(), |length| offset + length);
        self.texts.push((end, [b"\n", line].concat()));
    }

    fn line_at_the_end(&mut self, line: &[u8]) {
        self.line_after(self.document.text.trim_ascii_end().len(), line);
    }

    fn edits(self, words: &[Word]) -> Vec<Edit> {
        let Addition { document, texts } = self;
        let edit = |(offset, text): (usize, Vec<u8>)| {
            let start = document.text[..offset].rfind_byte(b'\n').map_or(0, |at| at + 1);
            let line = document.text[start..].lines().next().unwrap_or_default();
            let number = document.text[..start].find_iter("\n").count() + 1;
            let hit = Hit::at(line.len().min(offset - start));
            Edit {
                place: Some(Place { line: Some(number), ..document.place.clone() }),
                insert: words.into(),
                site: Some(Site { text: line.into(), syntax: document.syntax, hit, takes_one_file: false }),
                verbatim: Some(text),
                ..Edit::default()
            }
        };
        texts.into_iter().map(edit).collect()
    }
}

/// A library's name, if the word is `-lNAME`.
fn library_name(word: &Word) -> Option<&[u8]> {
    raw(word).strip_prefix(b"-l").filter(|name| !name.starts_with(b":"))
}

/// Whether a word's meaning turns on those around it, so that they must stay together.
fn has_state(words: &[Word]) -> bool {
    words.iter().any(|word| raw(word).starts_with(b"-X") || raw(word).starts_with(b"-Wl,--"))
}

fn in_build_files(sample: &Sample, words: &[Word], cache: &mut DocumentCache) -> Option<Addition> {
    let context = &sample.context;
    let tool = context.package.as_ref().map(|package| &*package.tool);
    if sample.probe || [Some(package::CARGO), Some(package::GO)].contains(&tool) {
        return None;
    }
    if let Some(folder) = &context.target_folder {
        return if raw(folder).ends_with(b".p") {
            meson::add(sample, words, cache)
        } else {
            cmake::add(sample, folder.0.as_ref(), words, cache)
        };
    }
    if let Some(addition) = make::add_to_script(sample, words, cache) {
        return Some(addition);
    }
    match &*context.tools.first()?.name {
        "make" => automake::add(sample, words, cache).or_else(|| make::add(sample, words, cache)),
        "pip" | "setuptools" => python::add(sample, words, cache),
        _ => None,
    }
}

pub fn place(sample: &Sample, project: &Project, cache: &mut DocumentCache) -> Placement {
    let words = fix::for_tool(&sample.context, sample.appended.clone());
    let mut why = String::new();
    if let Some(addition) = in_build_files(sample, &words, cache) {
        match project.disowns(&addition.document, sample, cache) {
            None => return Placement::Edits(addition.edits(&words)),
            Some(reason) => why = format!(" {reason}."),
        }
    }
    let for_all = terms::with_their_folders(sample, &words);
    if let Some(placement) = terms::for_package(sample, &for_all) {
        return placement;
    }
    if !sample.context.tools.is_empty()
        && let Some(placement) = terms::for_build_folder(sample, &for_all, cache)
    {
        return placement;
    }
    if sample.is_configures() {
        return Placement::Command(terms::export("LIBS", &shell_line(&for_all)));
    }
    if make::has_no_makefile(sample, cache) {
        return Placement::Command(terms::export("LDLIBS", &shell_line(&words)));
    }
    let is_typed = sample.context.tools.is_empty() && sample.context.script.is_none();
    let place = if is_typed { "your command" } else { "the link's line, which was not found for sure" };
    Placement::ByHand(format!("Add {} to the end of {place}.{why}", spaced(&words)))
}
