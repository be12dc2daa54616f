//! A version script and the objects disagree.
//!
//! A script often lists all that any configuration has. GNU ld, gold and mold pass over a name that is not defined, and
//! so did lld before 16.

use crate::command::linker::{Meaning, Setting};
use crate::fault::{Change, Fault};
use crate::format::elf::{Elf, string};
use crate::format::version_script::VersionScript;
use crate::host::disk::FileRef;
use crate::host::linker::Family;
use crate::link::analysis::LinkAnalysis;
use crate::link::{Link, OutputKind, phrase};
use crate::text::Shown;
use bstr::ByteSlice;
use goblin::elf::section_header::SHT_SYMTAB;

const LENIENT: &str = "--undefined-version";
const FIRST_STRICT_LLD: u64 = 16;

fn scripts(link: &Link) -> impl Iterator<Item = (FileRef, VersionScript<'static>)> {
    let files = link.line.values(Meaning::VersionScript).filter_map(|name| link.disk().file(name.as_ref()));
    files.map(|file| (file, VersionScript::parse(file.bytes())))
}

pub fn names_too_much(analysis: &LinkAnalysis) -> Option<Fault> {
    let link = analysis.link;
    let asked = link.line.settings().filter_map(|(setting, _)| match setting {
        Setting::AllowsUndefinedVersion(allows) => Some(allows),
        _ => None,
    });
    let asked = asked.last();
    let is_lacking = |name: &&[u8]| analysis.resolution.definitions.get(name).is_none_or(|it| it.shared);
    let (file, lacking) = scripts(link).find_map(|(file, script)| {
        let lacking: Vec<_> = script.exported.into_iter().filter(is_lacking).collect();
        (!lacking.is_empty()).then_some((file, lacking))
    })?;
    let names = phrase::some_of(lacking.into_iter().map(Shown));
    let problem = format!("the version script {} names {names}, which no object defines", phrase::file(file));
    let fault = Fault::new(LENIENT, problem, format_args!("Take each out of the script, or add -Wl,{LENIENT}"));
    let is_strict = || link.family == Family::Lld && link.search.linker_release() >= Some((FIRST_STRICT_LLD, 0));
    match asked {
        Some(false) if link.family != Family::Mold => Some(fault),
        None if is_strict() => Some(fault.repaired_by(Change::passing(&link.line.words, LENIENT))),
        _ => None,
    }
}

/// With `.symver`, an object defines `name@NODE` or `name@@NODE`.
pub fn lacks_a_node(analysis: &LinkAnalysis) -> Option<Fault> {
    if analysis.link.output_kind != OutputKind::Library {
        return None;
    }
    let nodes: Vec<_> = scripts(analysis.link).flat_map(|(_, script)| script.nodes).collect();
    analysis.inspected().find_map(|object| {
        let (table, names) = Elf::parse(object.bytes)?.symbol_table(SHT_SYMTAB)?;
        let defined = table.iter().filter(|entry| entry.st_shndx != 0).map(|entry| string(names, entry.st_name));
        let mut versioned = defined.filter_map(|name| Some((name, name.rsplit_once_str("@")?.1)));
        let (name, node) = versioned.find(|(_, node)| !node.is_empty() && !nodes.contains(node))?;
        let (name, node) = (Shown(name), Shown(node));
        let problem = format!("{} defines {name}, and no version script has the node {node}", analysis.named(object));
        let cure = format!("Give the library's own script with -Wl,--version-script, or one that has {node} {{ }};");
        Some(Fault::new("--version-script", problem, cure))
    })
}
