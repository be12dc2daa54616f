//! Each Fortran compiler has its own names for what is in a module, and its own layout of arrays and derived types.
//! So a library's modules serve only code from the same compiler, and no renaming would help.

use crate::fault::Fault;
use crate::link::analysis::{LinkAnalysis, UndefinedSymbol};
use crate::text::Shown;
use bstr::ByteSlice;

/// A compiler, and what it writes before, between and after the names of a module and of its member.
struct Naming {
    compiler: &'static str,
    parts: [&'static str; 3],
}

/// flang has `P` before a procedure, and `E` before a variable.
const NAMINGS: &[Naming] = &[
    Naming { compiler: "gfortran", parts: ["__", "_MOD_", ""] },
    Naming { compiler: "flang", parts: ["_QM", "P", ""] },
    Naming { compiler: "flang", parts: ["_QM", "E", ""] },
    Naming { compiler: "ifx", parts: ["", "_mp_", "_"] },
];

impl Naming {
    fn split<'a>(&self, name: &'a [u8]) -> Option<(&'a [u8], &'a [u8])> {
        let [before, between, after] = self.parts;
        let names = name.strip_prefix(before.as_bytes())?.strip_suffix(after.as_bytes())?.split_once_str(between)?;
        (!names.0.iter().chain(names.1).any(u8::is_ascii_uppercase)).then_some(names)
    }

    fn join(&self, module: &[u8], member: &[u8]) -> Vec<u8> {
        let [before, between, after] = self.parts.map(str::as_bytes);
        [before, module, between, member, after].concat()
    }
}

/// The module whose member of this name a symbol is.
pub fn module_of<'a>(name: &'a [u8], member: &[u8]) -> Option<&'a [u8]> {
    NAMINGS.iter().filter_map(|naming| naming.split(name)).find(|names| names.1 == member).map(|names| names.0)
}

pub fn check(analysis: &LinkAnalysis, need: &UndefinedSymbol) -> Option<Fault> {
    let (ours, (module, member)) = NAMINGS.iter().find_map(|naming| Some((naming, naming.split(need.name)?)))?;
    let mut others = NAMINGS.iter().filter(|naming| naming.compiler != ours.compiler);
    let (theirs, holder) =
        others.find_map(|naming| Some((naming, analysis.holder_of(&naming.join(module, member))?)))?;
    let text = format!(
        "{} was compiled by {}, and its module {} in {holder} by {}. One compiler must build both: compile \
        {holder} again with {}, or use a build of it for that compiler",
        analysis.named(need.by),
        ours.compiler,
        Shown(module),
        theirs.compiler,
        ours.compiler
    );
    Some(Fault::explained(crate::text::os(module), text))
}
