//! A word that the build system should have replaced, or that names another system's library. Nothing can be installed
//! under that name.

use super::Missing;
use crate::fault::{Change, Fault};
use crate::link::search::Name;
use crate::text::{is_among, joined, raw, shown};
use bstr::ByteSlice;
use std::path::Path;

const WINDOWS: &str =
    "ws2_32 wsock32 winmm kernel32 user32 gdi32 advapi32 shell32 ole32 opengl32 mingw32 iphlpapi psapi";
const TRUTH_VALUES: &str = "TRUE FALSE ON OFF yes no";

/// What the word is, and what to do.
fn meaning(name: &[u8]) -> Option<(&'static str, &'static str)> {
    Some(if name.ends_with(b"-NOTFOUND") {
        (
            "what CMake has for a library that it did not find",
            "Name its prefix in CMAKE_PREFIX_PATH, and run cmake again",
        )
    } else if name.contains_str("::") {
        ("a CMake target that nothing has defined", "Call find_package for it, in front of this target")
    } else if name.contains_str("${") || name.contains_str("$(") {
        ("a variable that was never expanded", "Take away its quotes or escape, or write it as that build tool does")
    } else if name.len() > 2 && name.starts_with(b"@") && name.ends_with(b"@") {
        ("a name of a template that configure never filled in", "Give it a value with AC_SUBST, and run autoreconf")
    } else if is_among(name, TRUTH_VALUES) {
        ("the value of a switch, where a list of libraries belongs", "Take that variable off the line")
    } else if is_among(name, WINDOWS) {
        ("a library of Windows", "Drop it, or choose the build's settings for Linux")
    } else {
        return None;
    })
}

pub fn check(missing: &Missing) -> Option<Fault> {
    let (link, item) = (missing.link, missing.link.item(missing.input));
    if missing.script().is_some() {
        return None;
    }
    let (word, stem) = (missing.word(), missing.input.name.stem());
    if matches!(missing.input.name, Name::Library(_))
        && raw(&item.value).contains(&b'/')
        && Path::new(&item.value).is_dir()
    {
        let (problem, meant) = (format!("{word} names a folder"), joined(&[b"-L", raw(&item.value)]));
        let fault = Fault::new(stem, problem, format_args!("Write {}", shown(&meant)));
        return Some(fault.repaired_by(Change::replacing(&link.line.words, item.words.clone(), &[meant])));
    }
    let (what, cure) = meaning(raw(&item.value))?;
    let fault = Fault::new(stem, format!("{word} is {what}"), cure);
    Some(match missing.dropping() {
        Some(change) => {
            Fault { drops_a_library: true, ..fault }.offering(vec![super::absent::without(missing, change)])
        }
        None => fault,
    })
}
