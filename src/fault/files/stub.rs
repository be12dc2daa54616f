//! `stub`: a file with a library's name and none of its code. Checkouts without Git LFS, zip files, container
//! images and trimmed packages all leave them. Its place is taken by the real file or the shared build.
//!
//! GNU ld 2.40 and lld 14 read a zero-byte file as an empty linker script, and report only undefined symbols.

use super::Present;
use crate::fault::KindName;
use crate::fault::Refusal;
use crate::fault::swap::{Blame, StandIn};
use crate::fault::{Fault, Reason};
use crate::format::kind::{Kind, Stub};
use crate::host::disk::FileRef;
use crate::host::linker::Family;
use crate::link::phrase::{self, quoted};
use crate::link::search::{Leaf, Name, Search, archive_name, shared_name, stem};
use crate::link::{Link, OutputKind};
use crate::text::Shown;
use crate::text::shown;
use bstr::ByteSlice;
use takeover::triggers::is_library_name;

pub const NAME: KindName = KindName("stub");

/// How many links saved as text may lead to each other.
const MAX_TEXT_LINKS: usize = 40;

pub fn check(present: &Present) -> Option<Fault> {
    let Present { link, id, input, file } = *present;
    let stub = file.stub()?;
    if !is_library_name(file.name()) {
        return Some(present.explained(explanation(link, file, stub)?));
    }
    if *stub == Stub::Dangling && file.folder().ends_with(".libs") {
        let problem = format!("{} is a dangling link: libtool did not make the shared library", phrase::file(file));
        let cure =
            "It skips that when its linker fails configure's test, so check the variable LD, and configure again";
        return Some(Fault::new(input.name.stem(), problem, cure).refused(Reason::NoStandIn));
    }
    let tolerated =
        *stub == Stub::EmptyArchive || *stub == Stub::Empty && matches!(link.family, Family::Bfd | Family::Lld);
    if *stub == Stub::EmptyArchive && link.family_member(file).is_some() {
        return None;
    }
    // A shared library may leave symbols undefined, so nothing would show that another folder's release lacks one.
    let own_folder_only = link.output_kind == OutputKind::Library && file.name().ends_with(b".a");
    let Some(real) = real_file(&link.search, input, own_folder_only) else {
        if tolerated {
            return None;
        }
        return Some(
            present
                .explained(explanation(link, file, stub).unwrap_or(nothing_for(file, stub).why))
                .refused(Reason::NotFound),
        );
    };
    let leaves = link.search.leaves_of(real, Default::default(), 0);
    let supplies = |name| leaves.iter().filter_map(|leaf| leaf.file).any(|file| file.offers(name));
    let blame = if !tolerated || link.resolution().unresolved().any(|(name, _)| supplies(name)) {
        Blame::Sure
    } else {
        Blame::Bystander
    };
    let for_shared = !file.name().ends_with(b".a") && !input.state.archives_only;
    let stand_in = StandIn { file: real, problem: problem(file, stub), blame, for_shared };
    Some(stand_in.repairs(id, input, format_args!("Restore that file, or link {}", phrase::path_to_run(link, real))))
}

pub fn problem(file: FileRef, stub: &Stub) -> String {
    format!("{} is {stub}", shown(&file.path))
}

pub fn nothing_for(file: FileRef, stub: &Stub) -> Refusal {
    let why = format!("{}, and no other build of it is there to use", problem(file, stub));
    Refusal::new(Reason::NotFound, NAME, stem(file.name()), why)
}

/// What a stub stands for. A stub given by path takes it from its own folder only, since another folder may
/// hold another release than the headers. For one found by `-l` the search goes on.
pub fn real_file(search: &Search, leaf: &Leaf, own_folder_only: bool) -> Option<FileRef> {
    let (file, stem) = (leaf.file?, leaf.name.stem());
    let is_archive = file.name().ends_with(b".a");
    let (archive, shared) = (archive_name(&stem), shared_name(&stem));
    let own_folder = || [file.folder()].into_iter();
    let versioned = || match search.versioned_in(file.folder(), &stem)[..] {
        [only] => Some(only),
        _ => None,
    };
    let further = || {
        let anywhere = |names: &[_]| search.usable(search.all_folders(), names);
        match leaf.name {
            Name::Path(_) => None,
            _ if own_folder_only => None,
            Name::Library(_) if !leaf.state.archives_only => anywhere(&[shared.clone(), archive.clone()]),
            // A static link keeps its kind if any later folder has the archive.
            _ if is_archive => {
                anywhere(std::slice::from_ref(&archive)).or_else(|| anywhere(std::slice::from_ref(&shared)))
            }
            _ => anywhere(&[crate::text::os(file.name()).into()]),
        }
    };
    link_target(search, file)
        .or_else(|| search.shared_in(file.folder(), &stem))
        .or_else(|| link_target(search, search.disk.file_in(file.folder(), &shared)?))
        .or_else(|| if is_archive { None } else { versioned() })
        .or_else(|| search.usable(own_folder(), std::slice::from_ref(&archive)))
        .or_else(further)
        .or_else(versioned)
}

/// Where a link saved as text leads; or for a dangling link, the file of its target's name beside it.
fn link_target(search: &Search, link: FileRef) -> Option<FileRef> {
    let follow = |file: &FileRef| match file.stub()? {
        Stub::TextLink(target) => search.disk.file(&file.folder().join(target)),
        Stub::Dangling => search.disk.file_in(file.folder(), std::fs::read_link(&file.path).ok()?.file_name()?),
        _ => None,
    };
    let end = std::iter::successors(Some(link), follow).take(MAX_TEXT_LINKS).last()?;
    (matches!(end.kind(), Kind::Archive | Kind::Shared | Kind::Script(_)) && search.fits(end)).then_some(end)
}

/// What to do about a stub that nothing stands in for.
fn explanation(link: &Link, file: FileRef, stub: &Stub) -> Option<String> {
    let name = phrase::file(file);
    let cure = match stub {
        Stub::LfsPointer => {
            format!(", not the file itself. Fetch it: git lfs install && git -C {} lfs pull", quoted(file.folder()))
        }
        Stub::TextLink(target) => {
            let put_back = format!("ln -sf {} {}", quoted(target), quoted(&file.path));
            match link.disk().file(&file.folder().join(target)) {
                Some(_) => format!(". Put the link back: {put_back}"),
                None => format!(", and that file is missing too. Get it, and put the link back: {put_back}"),
            }
        }
        Stub::Dangling => {
            let target = std::fs::read_link(&file.path).ok()?;
            format!(" to {}. Install that file, or point the link at the one you have", shown(&target))
        }
        Stub::Empty if link.family == Family::Gold => ". Delete it, and build or fetch it again".into(),
        Stub::Text if is_library_name(file.name()) || file.name().ends_with(b".o") => {
            let first = file.bytes().trim_ascii_start().lines().next()?;
            format!(" that starts with '{}'. Build or fetch it again", Shown(&first[..first.len().min(40)]))
        }
        _ => return None,
    };
    Some(format!("{name} is {stub}{cure}"))
}
