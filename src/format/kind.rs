//! What a file is, whatever its name says.

use crate::format::archive;
use crate::format::bitcode;
use crate::format::elf::Elf;
use crate::format::script::Script;
use crate::text::{path, shown};
use bstr::ByteSlice;
use goblin::elf::header::{ET_DYN, ET_REL};
use std::fmt;
use std::path::PathBuf;

/// The longest linker script that is read.
pub const MAX_SCRIPT_BYTES: usize = 16 << 20;

pub enum Kind {
    /// An ELF object, or LLVM bitcode.
    Object,
    Archive,
    Shared,
    Program,
    Script(Script),
    Stub(Stub),
    /// A pipe or device, which is never opened.
    Special,
    Unreadable,
    /// Text past [`MAX_SCRIPT_BYTES`].
    Oversized,
    /// Other binary data, such as a damaged ELF file.
    Unknown,
}

/// A file that has a library's name and none of its code.
#[derive(Debug, PartialEq, Eq)]
pub enum Stub {
    Empty,
    /// An archive with no members, as glibc 2.34 left of libdl.a.
    EmptyArchive,
    LfsPointer,
    /// A symbolic link saved as a file that holds its target, as zip files and Git without symlinks do.
    TextLink(PathBuf),
    Dangling,
    Text,
}

impl Kind {
    pub fn of(bytes: &'static [u8]) -> Kind {
        if Elf::is_object(bytes) {
            return Kind::Object;
        }
        if bytes.starts_with(b"\x7fELF") {
            return match Elf::parse_segments(bytes) {
                Some(elf) if elf.header.e_type == ET_REL => Kind::Unknown,
                Some(elf) if elf.header.e_type == ET_DYN && !elf.is_pie() => Kind::Shared,
                Some(_) => Kind::Program,
                None => Kind::Unknown,
            };
        }
        if archive::is_archive(bytes) {
            return if archive::has_no_members(bytes) { Kind::Stub(Stub::EmptyArchive) } else { Kind::Archive };
        }
        if bitcode::is_bitcode(bytes) {
            return Kind::Object;
        }
        // Windows saves text as UTF-16, and Cygwin and Samba have formats of their own for symbolic links.
        if [&b"\xff\xfe"[..], b"\xfe\xff", b"!<symlink>", b"IntxLNK"].iter().any(|start| bytes.starts_with(start)) {
            return Kind::Stub(Stub::Text);
        }
        if bytes.iter().take(4096).any(|&byte| byte < b' ' && !byte.is_ascii_whitespace()) {
            return Kind::Unknown;
        }
        if bytes.len() > MAX_SCRIPT_BYTES {
            return Kind::Oversized;
        }
        let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii();
        if text.is_empty() {
            Kind::Stub(Stub::Empty)
        } else if text == b"!<arch>" {
            // Written by hand, or with its line end converted.
            Kind::Stub(Stub::Text)
        } else if text.starts_with(b"version https://git-lfs.") {
            Kind::Stub(Stub::LfsPointer)
        } else if let Some(script) = Script::parse(bytes) {
            Kind::Script(script)
        } else if text.lines().count() == 1
            && takeover::triggers::is_library_name(text)
            && (text.contains(&b'/') || !text.contains(&b' '))
        {
            Kind::Stub(Stub::TextLink(path(text).into()))
        } else {
            Kind::Stub(Stub::Text)
        }
    }
}

impl fmt::Display for Stub {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Stub::Empty => write!(out, "an empty file"),
            Stub::EmptyArchive => write!(out, "an empty archive"),
            Stub::LfsPointer => write!(out, "a Git LFS pointer"),
            Stub::TextLink(target) => write!(out, "a symbolic link to {} saved as text", shown(target)),
            Stub::Dangling => write!(out, "a dangling symbolic link"),
            Stub::Text => write!(out, "a text file"),
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Kind::Stub(stub) => return stub.fmt(out),
            Kind::Object => "an object",
            Kind::Archive => "an archive",
            Kind::Shared => "a shared library",
            Kind::Program => "a program",
            Kind::Script(_) => "a linker script",
            Kind::Special => "a pipe or device",
            Kind::Unreadable => "a file that cannot be read",
            Kind::Oversized => "more text than the 16 MiB that a linker script may have",
            Kind::Unknown => "a file of no known format",
        })
    }
}
