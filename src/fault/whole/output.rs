//! Nothing is wrong with the link, and its output cannot be written.
//!
//! gold reserves the file's space with fallocate(2), and gives up on any error but the three that mean "not
//! supported". Some parallel file systems answer with the kernel's own 524, ENOTSUPP.

use crate::fault::{Change, Fault};
use crate::host::linker::Family;
use crate::link::analysis::LinkAnalysis;
use crate::link::phrase::quoted;
use crate::text::folder_of;
use rustix::fs::{FallocateFlags, fallocate};
use rustix::io::Errno;

const WITHOUT_MAP: &str = "--no-mmap-output-file";

pub fn check(analysis: &LinkAnalysis) -> Option<Fault> {
    let (link, output) = (analysis.link, analysis.link.line.output());
    let folder = folder_of(output);
    let cannot = |why: &dyn std::fmt::Display, cure| {
        Fault::new("-o", format!("{} cannot be written: {why}", quoted(output)), cure)
    };
    if output.is_dir() {
        return Some(cannot(&"it is a folder", "Give the output another name"));
    }
    if output.starts_with("/dev") {
        return None;
    }
    let file = match tempfile::tempfile_in(folder) {
        Ok(file) => file,
        Err(_) if !folder.exists() => return Some(cannot(&"there is no such folder", "Make that folder")),
        Err(error) => return Some(cannot(&error, "Build in a folder that you can write to")),
    };
    match fallocate(&file, FallocateFlags::empty(), 0, 1 << 16) {
        Ok(()) | Err(Errno::OPNOTSUPP | Errno::NOSYS | Errno::INVAL) => None,
        Err(error @ (Errno::NOSPC | Errno::DQUOT | Errno::FBIG)) => {
            Some(cannot(&error, "Free some space, or build elsewhere"))
        }
        Err(_) if link.family == Family::Gold && !link.line.words.iter().any(|word| word == WITHOUT_MAP) => {
            let change = Change::passing(&link.line.words, WITHOUT_MAP);
            let problem = "gold cannot reserve space on this file system (fallocate)".into();
            Some(Fault::new("fallocate", problem, format_args!("Add -Wl,{WITHOUT_MAP}")).repaired_by(change))
        }
        Err(_) => None,
    }
}
