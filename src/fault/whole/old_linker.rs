//! An input uses a part of ELF that came after this linker, which then calls the file unknown or incompatible. That is
//! common with the `ld` of an old conda environment on a new system.

use crate::fault::Fault;
use crate::format::elf::{Elf, SHT_RELR};
use crate::host::linker::Family;
use crate::link::analysis::LinkAnalysis;
use crate::link::analysis::closure::has_condas_linker;
use crate::link::phrase::quoted;
use goblin::elf::SectionHeader;
use goblin::elf::section_header::{SHF_ALLOC, SHF_COMPRESSED};
use scroll::Pread;

const ELFCOMPRESS_ZSTD: u32 = 2;

struct Feature {
    what: &'static str,
    has_it: fn(&Elf, &SectionHeader) -> bool,
    /// The first release that reads it, of each linker that stops at it.
    since: &'static [(Family, (u64, u64))],
    is_debug_information: bool,
}

fn compression(elf: &Elf, section: &SectionHeader) -> Option<u32> {
    if section.sh_flags & u64::from(SHF_COMPRESSED | SHF_ALLOC) != u64::from(SHF_COMPRESSED) {
        return None;
    }
    elf.data(section).pread_with(0, elf.context.le).ok()
}

/// gold's releases are its own, and say nothing of these.
const FEATURES: &[Feature] = &[
    Feature {
        what: "packed relocations (.relr.dyn)",
        has_it: |_, section| section.sh_type == SHT_RELR,
        since: &[(Family::Bfd, (2, 38))],
        is_debug_information: false,
    },
    Feature {
        what: "debug information that is compressed with zstd",
        has_it: |elf, section| compression(elf, section) == Some(ELFCOMPRESS_ZSTD),
        since: &[(Family::Bfd, (2, 40)), (Family::Lld, (16, 0))],
        is_debug_information: true,
    },
    Feature {
        what: "compressed debug information as newer tools align it",
        has_it: |elf, section| compression(elf, section).is_some() && section.sh_addralign > 1,
        since: &[(Family::Bfd, (2, 32))],
        is_debug_information: true,
    },
];

pub fn check(analysis: &LinkAnalysis) -> Option<Fault> {
    let link = analysis.link;
    let shared = analysis.libraries.iter().filter(|(_, file)| file.is_shared());
    let shared = shared.map(|(_, file)| (file.bytes(), *file));
    for (bytes, file) in analysis.inspected().map(|object| (object.bytes, analysis.holder(object))).chain(shared) {
        let Some(elf) = Elf::parse(bytes) else { continue };
        for feature in FEATURES.iter().filter(|it| elf.sections.iter().any(|section| (it.has_it)(&elf, section))) {
            let Some((_, first)) = feature.since.iter().find(|(family, _)| *family == link.family) else { continue };
            let (major, minor) = link.search.linker_release()?;
            if (major, minor) >= *first {
                continue;
            }
            let (linker, path) = (quoted(link.search.linker()?), quoted(&file.path));
            let problem = format!("{path} has {}, which {linker} {major}.{minor} cannot read", feature.what);
            let how = if has_condas_linker(link) {
                "update conda's ld_impl package"
            } else {
                "load its module, or name its folder with -B"
            };
            let mut cure = format!("Link with release {}.{} or later: {how}", first.0, first.1);
            if feature.is_debug_information {
                cure += &format!(". Or run objcopy --decompress-debug-sections {path}");
            }
            return Some(Fault::new("linker", problem, cure));
        }
    }
    None
}
