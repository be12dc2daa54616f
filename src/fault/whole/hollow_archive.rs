//! An archive that has members, and offers no symbol. `ranlib`, which the linker asks for, cannot help.

use crate::fault::files::Present;
use crate::fault::{Certainty, Fault};
use crate::format::archive::is_archive;
use crate::format::elf::Elf;
use crate::link::analysis::LinkAnalysis;
use crate::link::phrase;
use crate::link::search::stem;
use crate::text::Shown;
use goblin::elf::section_header::{SHF_EXECINSTR, SHT_SYMTAB};

fn is_stripped(object: &'static [u8]) -> bool {
    let Some(elf) = Elf::parse(object) else { return false };
    let has_code = elf.sections.iter().any(|it| it.sh_flags & u64::from(SHF_EXECINSTR) != 0 && it.sh_size > 0);
    has_code && elf.symbol_table(SHT_SYMTAB).is_none()
}

pub fn check(analysis: &LinkAnalysis) -> Option<Fault> {
    analysis.needs.first()?;
    analysis.libraries.iter().find_map(|&(_, file)| {
        let archive = file.archive().filter(|archive| archive.index().is_empty())?;
        let (name, member) = (phrase::file(file), archive.members().next()?);
        let text = if is_archive(member.bytes) {
            format!(
                "{name} holds the archive {}, and no linker looks inside that. Link the inner archives themselves",
                Shown(member.name)
            )
        } else if is_stripped(member.bytes) {
            format!("{name} has been stripped of its symbols. Build it again, and strip it only with --strip-debug")
        } else {
            return None;
        };
        Some(Fault { certainty: Certainty::Likely, ..Fault::explained(stem(file.name()), text) })
    })
}

/// A thin archive holds only paths.
pub fn has_lost_a_member(present: &Present) -> Option<Fault> {
    if !present.file.bytes().starts_with(&object::archive::THIN_MAGIC) {
        return None;
    }
    let archive = present.file.archive()?;
    let text = format!(
        "{} is a thin archive, and a file that it names is gone. Build it again, and leave its objects where they are",
        phrase::file(present.file)
    );
    // The link may not need that member.
    archive.survey().any(|member| member.is_none()).then(|| present.explained(text).doubted_if(true))
}
