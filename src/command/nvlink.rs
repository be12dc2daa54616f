//! nvlink's command line, as nvcc writes it: its inputs and where it looks for them.

use super::Item;
use crate::text::{is_among, raw};
use std::ffi::OsString;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    File,
    Library,
    SearchFolder,
    Output,
    Other,
}

/// Options with a value, after `=` or as the next word. From `nvlink --help`.
const VALUED: &[(Meaning, &str)] = &[
    (Meaning::Library, "-l --library"),
    (Meaning::SearchFolder, "-L --library-path"),
    (Meaning::Output, "-o --output-file"),
    (Meaning::Other, "-arch --arch -m --machine -cpu-arch --cpu-arch -register-link-binaries --register-link-binaries"),
    (
        Meaning::Other,
        "-optf --options-file -host-ccbin --host-ccbin -dot --dot-file -nvvmpath --nvvmpath -Xptxas -Xnvvm",
    ),
    (Meaning::Other, "-maxrregcount --maxrregcount -kernels-used --kernels-used -variables-used --variables-used"),
    (Meaning::Other, "-ghls --gen-host-linker-script -split-compile --split-compile -time --time"),
];

pub type Line = super::Line<Meaning>;

impl Line {
    pub fn parse(words: Vec<OsString>) -> Line {
        Line::split(words, read)
    }
}

fn read(words: &[OsString], start: usize) -> Item<Meaning> {
    let word = raw(&words[start]);
    let mut parts = word.splitn(2, |&byte| byte == b'=');
    let (name, value) = (parts.next().unwrap_or(word), parts.next());
    let row = VALUED.iter().find(|(_, names)| is_among(name, names));
    let (meaning, value, count) = match (row, value, words.get(start + 1), word) {
        (Some(row), Some(value), ..) => (row.0, value, 1),
        (Some(row), None, Some(next), _) => (row.0, raw(next), 2),
        (.., b"-lto") => (Meaning::Other, word, 1),
        (.., [b'-', b'l', name @ ..]) => (Meaning::Library, name, 1),
        (.., [b'-', b'L', folder @ ..]) => (Meaning::SearchFolder, folder, 1),
        (.., [b'-', ..]) => (Meaning::Other, word, 1),
        _ => (Meaning::File, word, 1),
    };
    Item::at(start, count, meaning, value)
}
