//! An input that the linker cannot read, and nothing more is known of.

use super::Present;
use crate::fault::Fault;
use crate::format::kind::Kind;
use crate::link::phrase::{self, quoted};

pub fn check(present: &Present) -> Option<Fault> {
    let file = present.file;
    let cure = match file.kind() {
        Kind::Unreadable => format!("See who may read it: ls -l {}", quoted(&file.path)),
        Kind::Unknown if [&b"gpch"[..], b"CPCH"].iter().any(|mark| file.bytes().starts_with(mark)) => {
            let problem = format!("{} is a precompiled header", phrase::file(file));
            return Some(Fault::new(present.input.name.stem(), problem, "Compile the source in place of its header"));
        }
        _ if file.name().ends_with(b".la") => {
            let problem = format!("{} only describes a library to libtool", phrase::file(file));
            let cure = "Link through libtool --mode=link, or name the library itself";
            return Some(Fault::new(present.input.name.stem(), problem, cure));
        }
        Kind::Unknown => "Build or fetch it again, or take it off the line".into(),
        Kind::Stub(crate::format::kind::Stub::Text) => {
            "If it is a source, compile it first; else take it off the line".into()
        }
        _ => return None,
    };
    // A linker may know a format that ldmend does not.
    Some(
        Fault::new(present.input.name.stem(), format!("{} is {}", phrase::file(file), file.kind()), cure)
            .doubted_if(true),
    )
}
