//! A device link that fails. nvlink passes over device code that it cannot use, mostly in silence, and then names only
//! a symbol.

use crate::command::linker::State;
use crate::command::nvlink::{Line, Meaning};
use crate::fault::{Fault, KindName};
use crate::format::elf::{Elf, Target};
use crate::format::fatbin;
use crate::host::disk::FileRef;
use crate::link::phrase;
use crate::link::search::{Name, Search};
use crate::text::raw;
use std::path::PathBuf;

pub const NAME: KindName = KindName("device-code");

/// 80, of `--arch=sm_80`.
fn architecture(line: &Line) -> Option<u32> {
    let digits = line.values(Meaning::Other).find_map(|value| raw(value).strip_prefix(b"sm_"))?;
    takeover::strings::number(digits.split(|byte| !byte.is_ascii_digit()).next()?)?.try_into().ok()
}

/// Why nvlink can take nothing from an object, and what to do.
fn why_unusable(object: &'static [u8], wanted: u32) -> Option<String> {
    let elf = Elf::parse(object)?;
    let Some(section) = elf.section_named("__nv_relfatbin") else {
        elf.section_named(".nv_fatbin")?;
        return Some("has device code that is not relocatable. If other files call it, compile it with -dc".into());
    };
    let images = fatbin::images(elf.data(section));
    let own = images.first()?.architecture;
    let text = format!(
        "has device code for sm_{own}, and none for this link's sm_{wanted}. Compile it with -arch=sm_{wanted}"
    );
    (!images.iter().any(|image| image.serves(wanted))).then_some(text)
}

pub fn fault(line: &Line) -> Fault {
    let search = Search::new(line.values(Meaning::SearchFolder).map(PathBuf::from).collect(), Some(Target::HOST));
    let state = State { archives_only: true, ..State::default() };
    let names = line.values(Meaning::File).map(|path| Name::Path(path.into()));
    let names = names.chain(line.values(Meaning::Library).map(Name::library));
    let is_the_users = |file: &FileRef| !file.name().starts_with(b"libcuda");
    let unusable = names.filter_map(|name| search.find(&name, state)).filter(is_the_users).find_map(|file| {
        let wanted = architecture(line)?;
        let why = match file.archive() {
            Some(archive) => archive.members().find_map(|member| why_unusable(member.bytes, wanted)),
            None => why_unusable(file.bytes(), wanted),
        };
        Some(format!("the device link failed, and {} {}", phrase::file(file), why?))
    });
    let ruled_out = "the device link failed, though each input's device code is relocatable and for this processor. \
        A __device__ function must be in an object or an archive of this line: nvlink reads no shared library";
    Fault { kind: NAME, ..Fault::explained("nvlink", unusable.unwrap_or(ruled_out.into())) }
}
