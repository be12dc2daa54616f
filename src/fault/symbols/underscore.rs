//! Fortran compilers write a procedure's name in lower case, with an underscore behind it; with
//! `-fsecond-underscore` two if it holds one, and with `-fno-underscoring` none.

use crate::fault::Fault;
use crate::link::analysis::mangled::plain_function;
use crate::link::analysis::{LinkAnalysis, UndefinedSymbol};
use crate::link::phrase::source_of;
use crate::text::{Shown, symbol};
use bstr::ByteSlice;

/// A name without its underscores, and how many there were.
fn split(name: &[u8]) -> (&[u8], usize) {
    let bare = name.trim_end_with(|letter| letter == '_');
    (bare, name.len() - bare.len())
}

pub fn is_fortran(object: &'static [u8]) -> bool {
    let extension = source_of(object).and_then(|source| Some(source.rsplit_once_str(".")?.1));
    extension.is_some_and(|extension| extension.to_ascii_lowercase().starts_with(b"f"))
}

pub fn check(analysis: &LinkAnalysis, need: &UndefinedSymbol) -> Option<Fault> {
    let wanted = plain_function(need.name).unwrap_or(need.name);
    let (bare, ours) = Some(split(wanted)).filter(|(bare, _)| bare.first().is_some_and(u8::is_ascii_alphabetic))?;
    let offer = analysis.namesakes(need).find(|offer| {
        let (its_bare, theirs) = split(offer.name);
        let is_fortrans = |bare: &[u8], count| matches!(count, 1 | 2) && !bare.iter().any(u8::is_ascii_uppercase);
        its_bare.eq_ignore_ascii_case(bare)
            && offer.name != wanted
            && (is_fortrans(bare, ours) || is_fortrans(its_bare, theirs))
            && !analysis.is_variable(*offer)
    })?;
    let (has, theirs) = (Shown(offer.name), split(offer.name).1);
    let cure = match (ours, theirs) {
        (2, 1) => "Compile the caller without -fsecond-underscore and -ff2c".into(),
        (1, 2) => "Compile the caller with -fsecond-underscore".into(),
        (0, _) if is_fortran(need.by.bytes) => {
            format!("Compile the caller without -fno-underscoring, or bind it with bind(C, name=\"{has}\")")
        }
        (_, 0) => {
            format!(
                "Name the definition {}; or give it an interface with bind(C, name=\"{has}\"), and VALUE on each argument that C takes by value",
                Shown(wanted)
            )
        }
        _ if wanted != need.name => format!("Declare it extern \"C\" and call it as {has}"),
        _ => format!("Call it as {has}, or define it with bind(C, name=\"{}\")", Shown(wanted)),
    };
    let text = format!(
        "{} wants {}, and {} has {has}: Fortran compilers add an underscore to a name in lower case. {cure}",
        analysis.named(need.by),
        symbol(need.name),
        analysis.named_offer(offer)
    );
    Some(Fault::explained(analysis.link.inputs[offer.part].name.stem(), text))
}
