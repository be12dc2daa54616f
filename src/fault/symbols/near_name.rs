//! The link has a definition under nearly the name that is wanted, or has it and keeps it private.

use crate::fault::Fault;
use crate::format::elf::{Elf, string};
use crate::link::analysis::{LinkAnalysis, Offer, UndefinedSymbol};
use crate::link::phrase;
use crate::text::{os, symbol};
use goblin::elf::section_header::SHT_SYMTAB;
use goblin::elf::sym::STB_LOCAL;

/// A shorter name is near too many others.
const SHORTEST: usize = 5;

/// Whether one name is the other with a letter added, lost, changed or swapped with its neighbour.
fn is_a_slip(one: &[u8], other: &[u8]) -> bool {
    let start = one.iter().zip(other).take_while(|(a, b)| a == b).count();
    let (one, other) = (&one[start..], &other[start..]);
    let end = one.iter().rev().zip(other.iter().rev()).take_while(|(a, b)| a == b).count();
    match (&one[..one.len() - end], &other[..other.len() - end]) {
        ([a, b], [c, d]) => (a, b) == (d, c),
        // Numbered routines are siblings, not slips.
        (one, other) => one.len().max(other.len()) == 1 && !one.iter().chain(other).any(u8::is_ascii_digit),
    }
}

fn is_near(wanted: &[u8], defined: &[u8]) -> bool {
    let has_lost_its_prefix = wanted.ends_with(defined) || defined.ends_with(wanted);
    wanted.len().min(defined.len()) >= SHORTEST
        && (has_lost_its_prefix || wanted.eq_ignore_ascii_case(defined) || is_a_slip(wanted, defined))
}

/// A name of the user's inputs that is near this one, and that nothing calls.
fn near_offer(analysis: &LinkAnalysis, wanted: &[u8]) -> Option<Offer> {
    let own = analysis
        .resolution
        .definitions
        .iter()
        .filter(|(_, it)| !it.shared && !analysis.link.is_toolchains(&analysis.link.inputs[it.source.part]));
    let of_objects = own.map(|(name, definition)| Offer { name, part: definition.source.part });
    let libraries = analysis.libraries.iter().filter(|(_, file)| !analysis.link.is_runtime(file));
    let of_libraries =
        libraries.flat_map(|&(part, file)| file.offered().into_iter().map(move |name| Offer { name, part }));
    let near = of_objects.chain(of_libraries).filter(|it| it.name != wanted && is_near(wanted, it.name));
    near.filter(|it| !analysis.resolution.wanted.contains_key(it.name))
        .min_by_key(|it| (it.name.len().abs_diff(wanted.len()), it.name))
}

fn keeps_private(object: &'static [u8], name: &[u8]) -> bool {
    let Some((table, names)) = Elf::parse(object).and_then(|elf| elf.symbol_table(SHT_SYMTAB)) else { return false };
    table
        .iter()
        .any(|entry| entry.st_bind() == STB_LOCAL && entry.st_shndx != 0 && string(names, entry.st_name) == name)
}

pub fn check(analysis: &LinkAnalysis, need: &UndefinedSymbol) -> Option<Fault> {
    if analysis.reach.is_probe || !analysis.is_worth_comparing(need) {
        return None;
    }
    let (wants, subject) = (analysis.wants(need), os(need.name));
    if let Some(library) = analysis.users_libraries().find(|it| it.is_shared() && keeps_private(it.bytes(), need.name))
    {
        let problem = format!("{wants}, which {} has and does not export", phrase::file(library));
        return Some(Fault::new(subject, problem, "Export it there, or use that library's public interface"));
    }
    if let Some(object) = analysis.objects().take(2_000).find(|object| keeps_private(object.bytes, need.name)) {
        return Some(Fault::new(
            subject,
            format!("{wants}, which is static in {}", analysis.named(object)),
            "Remove the static there",
        ));
    }
    if need.name.starts_with(b"_Z") {
        let other = analysis.namesakes(need).next()?;
        let problem = format!("{wants}, and {} has {}", analysis.named_offer(other), symbol(other.name));
        return Some(Fault::new(
            subject,
            problem,
            "Make the declaration and the definition agree, or use the headers of that release",
        ));
    }
    let other = near_offer(analysis, need.name)?;
    let problem = format!(
        "{wants}, and {} has the near name {}, which nothing calls",
        analysis.named_offer(other),
        symbol(other.name)
    );
    Some(Fault::new(
        subject,
        problem,
        "If the two are meant to be one, see what spells them apart: a slip, a macro, or a generator's prefix",
    ))
}

#[cfg(test)]
mod tests {
    #[test]
    fn slips_and_lost_prefixes_are_near() {
        let is_near = |one: &str, other: &str| super::is_near(one.as_bytes(), other.as_bytes());
        assert!(
            is_near("meshyylex", "yylex")
                && is_near("recieve", "receive")
                && is_near("solve", "solver")
                && is_near("Refine", "refine")
        );
        assert!(!is_near("step_1", "step_2") && !is_near("init", "unit") && !is_near("solve", "sieve"));
    }
}
