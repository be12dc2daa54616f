//! A library that macOS, BSD, Solaris or musl has apart, and whose functions this C library has itself.
//!
//! Code that was compiled with GNU libiconv's or gettext's own header calls other names. Those are then undefined, and
//! the library is not dropped.

use super::Missing;
use crate::fault::Fault;
use crate::link::search::Name;

/// Each with a function that shows the C library to have it.
const LIBRARIES: &[(&str, &str)] = &[
    ("libiconv", "iconv_open"),
    ("libintl", "gettext"),
    ("libexecinfo", "backtrace"),
    ("libargp", "argp_parse"),
    ("libfts", "fts_open"),
    ("libsocket", "socket"),
];

pub fn check(missing: &Missing) -> Option<Fault> {
    let stem = missing.input.name.stem();
    let (_, function) = LIBRARIES.iter().find(|(name, _)| stem == *name)?;
    let mut libc =
        missing.link.inputs.iter().filter_map(|input| input.file).filter(|it| it.name().starts_with(b"libc."));
    if !matches!(missing.input.name, Name::Library(_)) || !libc.any(|file| file.offers(function.as_bytes())) {
        return None;
    }
    let problem = format!("{} is not installed, and the C library has {function} itself", missing.word());
    let cure = "Drop it, and any -I that leads to its own header";
    Some(Fault { drops_a_library: true, ..Fault::new(&stem, problem, cure) }.repaired_by(missing.dropping()?))
}
