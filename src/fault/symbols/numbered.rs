//! Some libraries put a number into each name, so that headers and a library that differ cannot be linked: ICU's
//! `u_init_72`, Abseil's `absl::lts_20240116`, and `dgemm_64_` of a BLAS with 64-bit integers.

use crate::fault::Fault;
use crate::link::analysis::{LinkAnalysis, UndefinedSymbol};
use crate::link::phrase;
use crate::link::search::stem;
use crate::text::symbol;

fn letters(name: &[u8]) -> impl Iterator<Item = &u8> {
    name.iter().filter(|byte| !byte.is_ascii_digit() && **byte != b'_')
}

/// The numbers of two digits or more that follow an underscore. `step_2` and `sha256` are only names.
fn numbers(name: &[u8]) -> Vec<String> {
    let written = symbol(name);
    let digits =
        written.split('_').skip(1).map(|rest| rest.chars().take_while(char::is_ascii_digit).collect::<String>());
    digits.filter(|digits| digits.len() >= 2).collect()
}

pub fn check(analysis: &LinkAnalysis, need: &UndefinedSymbol) -> Option<Fault> {
    if !analysis.is_worth_comparing(need) {
        return None;
    }
    let ours = numbers(need.name);
    let (library, other) = analysis.users_libraries().find_map(|library| {
        let names = library.offered();
        let other = names.iter().filter(|name| letters(name).eq(letters(need.name)) && numbers(name) != ours).min()?;
        // The number is the library's mark only if none of its names has ours.
        (ours.is_empty() || !names.iter().take(1000).any(|name| numbers(name) == ours)).then_some((library, *other))
    })?;
    let problem = format!("{}, and {} has {}", analysis.wants(need), phrase::file(library), symbol(other));
    let cure = if ours.is_empty() && numbers(other) == ["64"] {
        "That build takes 64-bit integers. Link the one without 64 in its name"
    } else {
        "The headers are of another release. Compile with this library's own, or link theirs"
    };
    Some(Fault::new(stem(library.name()), problem, cure))
}
