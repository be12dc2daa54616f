//! The `ldmend` binary. `docs/architecture.md` has the order of the folders, and `tests/architecture.rs` holds it.

mod cli;
mod command;
mod fault;
mod format;
mod host;
mod journal;
mod link;
mod load;
mod repair;
mod report;
mod settings;
mod step;
mod text;

use std::process::ExitCode;

/// A way in may have started this process for a tool's step, or a compiler may have called it as its linker.
pub fn main() -> ExitCode {
    if let Some(step) = step::Step::handed_over() {
        takeover::sighting::report();
        step.take()
    } else if let Some(shim) = cli::shim::Shim::called() {
        shim.main()
    } else {
        cli::main()
    }
}

/// What the tests and the fuzzer call. All else is private, so that dead code shows.
pub mod tested {
    pub use crate::command::linker::options;
    pub use crate::command::{driver, edited, linker, nvcc, nvlink, response_file};
    pub use crate::fault::words::nvcc::Translation;
    pub use crate::format::dynamic::Dynamic;
    pub use crate::format::elf::{Elf, Target};
    pub use crate::format::kind::Kind;
    pub use crate::format::loader_cache::Cache;
    pub use crate::format::script::Script;
    pub use crate::format::{archive, bitcode, fatbin, note, symbols, version_script};
    pub use crate::journal::Record;
    pub use crate::report::{Gatherer, summary};
    pub use crate::text::{Shown, os, raw, symbol};

    /// The kinds that change a step which would not fail with a cause, or that have nothing to advise.
    pub fn kinds_without_advice() -> Vec<&'static str> {
        use crate::fault::kinds::{Detector, KINDS};
        let silent = KINDS.iter().filter(|kind| matches!(kind.detector, Detector::ByItsStep | Detector::Linked(_)));
        silent.map(|kind| kind.name.0).chain(["chosen"]).collect()
    }

    pub fn kind_names() -> impl Iterator<Item = &'static str> {
        crate::fault::kinds::KINDS.iter().map(|kind| kind.name.0)
    }
}
