//! `static`: a link wants an archive, and the library exists only as a shared object; or it is given a shared
//! object where it takes only archives.
//!
//! The reverse belongs here too. glibc's `libm.a` in a dynamic link wants symbols that only `libc.a` has.

use super::{Missing, Present};
use crate::fault::Fault;
use crate::fault::KindName;
use crate::fault::swap::StandIn;
use crate::host::disk::FileRef;
use crate::host::linker::Family;
use crate::link::phrase::path_to_run;
use crate::link::provided;
use crate::link::runtime::{family_stem, holds_a_c_library};
use crate::link::search::{Name, archive_name, shared_name, stem};
use crate::link::{Input, Link, OutputKind};
use crate::text::{folder_of, raw, shown};

pub const NAME: KindName = KindName("static");

pub fn missing(missing: &Missing) -> Option<Fault> {
    let stand_in = for_missing_archive(missing.link, missing.input)?;
    let cure = format!("Install that archive, or link {} without -static", path_to_run(missing.link, stand_in.file));
    Some(stand_in.repairs(missing.id, missing.input, cure))
}

pub fn present(present: &Present) -> Option<Fault> {
    let Present { link, id, input, file } = *present;
    let stand_in =
        if file.is_shared() { for_shared_object(link, input, file) } else { for_family_archive(link, id.0, file) }?;
    Some(stand_in.repairs(id, input, "Link without -static or -Bstatic"))
}

fn for_missing_archive(link: &Link, input: &Input) -> Option<StandIn> {
    let (search, stem) = (&link.search, input.name.stem());
    let anywhere = |name| search.usable(search.all_folders(), &[name]);
    let is_archive = raw(&input.name.word()).ends_with(b".a");
    let file = match &input.name {
        Name::Path(path) if is_archive => search.shared_in(folder_of(path), &stem)?,
        // libgcc_s never has an archive. Its static form has another name.
        Name::Library(_) if stem == "libgcc_s" && link.is_static() => anywhere("libgcc_eh.a".into())?,
        Name::Library(_) if stem == "libgcc_eh" => anywhere("libgcc_s.so".into())?,
        Name::Library(_) | Name::LibraryFile(_)
            if is_archive || matches!(input.name, Name::Library(_)) && input.state.archives_only =>
        {
            let of_another_libc = |folder| {
                family_stem(&stem).is_some() && holds_a_c_library(search, folder) && !is_libc_folder(link, folder)
            };
            search.usable(search.all_folders().filter(|folder| !of_another_libc(folder)), &[shared_name(&stem)])?
        }
        _ => return None,
    };
    Some(StandIn::for_archive(file, format!("no {}", shown(&archive_name(&stem)))))
}

fn is_libc_folder(link: &Link, folder: &std::path::Path) -> bool {
    link.c_library.as_ref().is_none_or(|libc| link.disk().folder_id(&libc.folder) == link.disk().folder_id(folder))
}

/// Under `-Bstatic` GNU ld and lld refuse a shared object, and gold and mold take it.
fn for_shared_object(link: &Link, input: &Input, file: FileRef) -> Option<StandIn> {
    let refused = input.state.archives_only && (link.is_static() || matches!(link.family, Family::Bfd | Family::Lld));
    if !refused && link.output_kind != OutputKind::StaticProgram || link.output_kind == OutputKind::Object {
        return None;
    }
    let script = link.scripts.iter().find(|(item, _)| *item == input.item).map(|(_, script)| script.folder());
    let names = [archive_name(stem(file.name()))];
    let archive =
        if link.is_static() { link.search.usable([file.folder()].into_iter().chain(script), &names) } else { None };
    Some(StandIn::for_archive(archive.unwrap_or(file), format!("{} is shared, in a static link", shown(&file.path))))
}

fn for_family_archive(link: &Link, index: usize, file: FileRef) -> Option<StandIn> {
    let is_dynamic = matches!(link.output_kind, OutputKind::DynamicProgram | OutputKind::Library);
    let member = link.family_member(file).filter(|member| is_dynamic && *member != "libc")?;
    let shared = link.search.shared_in(&link.c_library.as_ref()?.folder, member)?;
    link.resolution().unresolved().find(|(name, _)| {
        link.resolution().callers(name).any(|by| by.part == index) && !provided::by_the_linker(link, name)
    })?;
    Some(StandIn::for_archive(shared, format!("{}.a cannot go with a shared C library", shown(member))))
}
