//! One file takes a variable for thread-local, and another does not. Old C declares `extern int errno;` itself.

use crate::fault::Fault;
use crate::format::symbols::{self, Nature};
use crate::link::analysis::LinkAnalysis;
use crate::text::{os, symbol};

pub fn check(analysis: &LinkAnalysis) -> Option<Fault> {
    // Bytecode does not say which of its symbols are thread-local.
    let mut users = analysis.inspected().filter(|object| !symbols::is_bytecode(object.bytes));
    users.find_map(|user| {
        symbols::of_object(user.bytes).into_iter().filter(|it| !it.is_defined()).find_map(|used| {
            let is_local = analysis.resolution.definitions.get(used.name)?.symbol.nature == Nature::ThreadLocal;
            let definer = analysis.definer(used.name)?;
            if is_local == (used.nature == Nature::ThreadLocal) || symbols::is_bytecode(definer.bytes) {
                return None;
            }
            let (with, without) = if is_local { (definer, user) } else { (user, definer) };
            let (name, with, without) = (symbol(used.name), analysis.named(with), analysis.named(without));
            let cure = match used.name {
                b"errno" => "Replace its declaration there with #include <errno.h>",
                [.., b'_'] => "Give the COMMON block !$omp threadprivate in each unit, and compile each with -fopenmp",
                _ => "Declare it __thread in both, and compile both with the same OpenMP flag",
            };
            Some(Fault::new(os(used.name), format!("{name} is thread-local in {with}, and not in {without}"), cure))
        })
    })
}
