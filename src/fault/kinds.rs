//! The table of kinds. For one input or symbol, the first row that has something to say decides.

use super::files::{self, Missing, Present};
use super::{Fault, Reason, loading, symbols, whole, words};
use crate::command::driver;
use crate::link::Link;
use crate::link::analysis::{LinkAnalysis, UndefinedSymbol};
use serde::{Deserialize, Deserializer, Serialize};
use std::cell::RefCell;
use std::collections::HashSet;
use std::fmt;

/// A kind's name, as `--off` and the journal have it. It is open: a record may be of a release with other kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct KindName(pub &'static str);

impl KindName {
    pub fn new(name: &str) -> KindName {
        thread_local!(static SEEN: RefCell<HashSet<&'static str>> = RefCell::default());
        SEEN.with_borrow_mut(|seen| {
            let name = seen.get(name).copied().unwrap_or_else(|| name.to_owned().leak());
            seen.insert(name);
            KindName(name)
        })
    }
}

impl<'de> Deserialize<'de> for KindName {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<KindName, D::Error> {
        Ok(KindName::new(&String::deserialize(from)?))
    }
}

impl fmt::Display for KindName {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.0)
    }
}

/// What a kind looks at.
#[derive(Clone, Copy)]
pub enum Detector {
    /// A compiler's line, as the user typed it.
    Typed(fn(&driver::Line) -> Option<Fault>),
    /// The linker's own words.
    Words(fn(&Link) -> Option<Fault>),
    /// Each input that is not found.
    Absent(fn(&Missing) -> Option<Fault>),
    /// Each input that is.
    File(fn(&Present) -> Option<Fault>),
    /// A link whose files could all be read, before its symbols are looked into.
    Whole(fn(&LinkAnalysis) -> Option<Fault>),
    /// Each symbol that the link must have, and lacks.
    Symbol(fn(&LinkAnalysis, &UndefinedSymbol) -> Option<Fault>),
    /// A failed link in which nothing else is wrong.
    Last(fn(&LinkAnalysis) -> Option<Fault>),
    /// A link that exits 0.
    Linked(fn(&loading::Linked) -> Vec<Fault>),
    /// Its tool's own step calls it.
    ByItsStep,
}
use Detector::*;

/// The most that a kind does about a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Explains,
    /// It repairs, at once or with `--use`.
    Mends,
    /// It repairs with `--allow` and its name.
    Offers,
}
use Answer::*;

pub struct Kind {
    pub name: KindName,
    pub answer: Answer,
    pub detector: Detector,
}

const fn kind(name: &'static str, answer: Answer, detector: Detector) -> Kind {
    Kind { name: KindName(name), answer, detector }
}

pub const KINDS: &[Kind] = &[
    // Words.
    kind(words::nvcc::NAME.0, Mends, ByItsStep),
    kind(words::noise::NAME.0, Mends, ByItsStep),
    kind(words::shared::NAME.0, Mends, ByItsStep),
    kind("carriage-return", Mends, Typed(words::carriage_return::check)),
    kind("pasted", Mends, Typed(words::pasted::check)),
    kind("spaces", Mends, Typed(words::spaces::check)),
    kind(words::other_linker::NAME.0, Offers, Typed(words::other_linker::check)),
    kind("fortran-module", Explains, Typed(words::fortran_module::check)),
    kind("compiler-flags", Explains, Words(words::compiler_flags::check)),
    kind("foreign-option", Explains, Words(words::foreign_option::of_apple)),
    kind("empty-word", Mends, Words(words::empty_word::check)),
    kind("empty-folder", Mends, Words(words::empty_folder::check)),
    kind("one-word", Mends, Words(words::one_word::check)),
    kind("missing-script", Explains, Words(words::missing_script::check)),
    // Files.
    kind("chosen", Mends, Absent(symbols::chosen::for_missing_file)),
    kind("twin", Mends, Absent(files::twin::beside_shared_build)),
    kind(files::static_link::NAME.0, Mends, Absent(files::static_link::missing)),
    kind(files::versioned::NAME.0, Mends, Absent(files::versioned::check)),
    kind("bare-name", Mends, Absent(files::bare_name::check)),
    kind("misnamed", Mends, Absent(files::misnamed::check)),
    kind("start-file", Explains, Absent(files::start_file::check)),
    kind("nearby", Mends, Absent(files::nearby::check)),
    kind("conda", Mends, Absent(whole::conda::library)),
    kind(files::versioned::NAME.0, Mends, Absent(files::versioned::run_time_only)),
    kind("architecture", Explains, Absent(files::architecture::skipped)),
    kind("removed", Mends, Absent(files::removed::check)),
    kind("in-libc", Mends, Absent(files::in_libc::check)),
    kind("module", Mends, Absent(files::module::check)),
    kind("placeholder", Mends, Absent(files::placeholder::check)),
    kind("stray-word", Explains, Absent(files::stray_word::check)),
    kind("not-built", Explains, Absent(files::not_built::check)),
    kind("twin", Mends, Absent(files::twin::alone)),
    kind(files::absent::NAME.0, Offers, Absent(files::absent::check)),
    kind(files::stub::NAME.0, Mends, File(files::stub::check)),
    kind("twin", Mends, File(files::twin::position_independent)),
    kind(files::non_pic::NAME.0, Mends, File(files::non_pic::check)),
    kind(files::static_link::NAME.0, Mends, File(files::static_link::present)),
    kind("truncated", Explains, File(files::truncated::check)),
    kind("architecture", Explains, File(files::architecture::given)),
    kind("program", Explains, File(files::program::check)),
    kind("hollow-archive", Explains, File(whole::hollow_archive::has_lost_a_member)),
    kind("no-index", Mends, File(files::no_index::check)),
    kind("unreadable", Explains, File(files::unreadable::check)),
    // The whole link.
    kind("bytecode", Explains, Whole(whole::bytecode::check)),
    kind("no-index", Mends, Whole(files::no_index::without_bytecode)),
    kind("truncated", Explains, Whole(files::truncated::to_nothing)),
    kind("hollow-archive", Explains, Whole(whole::hollow_archive::check)),
    kind("cannot-start", Mends, Whole(loading::cannot_start::beside_another_fault)),
    kind("dependency", Mends, Whole(whole::dependency::check)),
    kind("version-clash", Explains, Whole(whole::version_clash::check)),
    kind(files::non_pic::NAME.0, Mends, Whole(files::non_pic::with_no_shared_build)),
    kind(whole::no_pie::NAME.0, Offers, Whole(whole::no_pie::check)),
    kind("large-data", Explains, Whole(whole::large_data::check)),
    kind("fortran-main", Mends, Whole(whole::fortran_main::check)),
    kind("duplicate", Explains, Whole(whole::duplicate::check)),
    // Symbols.
    kind("mkl", Mends, Symbol(symbols::mkl::check)),
    kind("chosen", Mends, Symbol(symbols::chosen::check)),
    kind("order", Mends, Symbol(symbols::order::check)),
    kind("device-link", Explains, Symbol(symbols::device_link::check)),
    kind("newer-toolchain", Explains, Symbol(symbols::newer_toolchain::check)),
    kind("no-c-library", Explains, Symbol(symbols::no_c_library::check)),
    kind("openmp", Mends, Symbol(symbols::openmp::check)),
    kind("run-time", Mends, Symbol(symbols::run_time::check)),
    kind("archive-needs", Mends, Symbol(symbols::archive_needs::by_shared_build)),
    kind("other-fortran", Explains, Symbol(symbols::other_fortran::check)),
    kind("string-abi", Explains, Symbol(symbols::string_abi::check)),
    kind("extern-c", Explains, Symbol(symbols::extern_c::check)),
    kind("module-procedure", Explains, Symbol(symbols::module_procedure::check)),
    kind("generic", Explains, Symbol(symbols::generic::check)),
    kind("underscore", Explains, Symbol(symbols::underscore::check)),
    kind("not-emitted", Explains, Symbol(symbols::not_emitted::of_template)),
    kind("left-out", Explains, Symbol(symbols::left_out::check)),
    kind("indirect", Mends, Symbol(symbols::indirect::check)),
    kind("archive-needs", Mends, Symbol(symbols::archive_needs::by_package_file)),
    kind("missing-library", Mends, Symbol(symbols::missing_library::check)),
    kind("wrap", Explains, Symbol(symbols::wrap::without_the_option)),
    kind("numbered", Explains, Symbol(symbols::numbered::check)),
    kind("companion", Explains, Symbol(symbols::companion::check)),
    kind("not-in-libc", Explains, Symbol(symbols::not_in_libc::check)),
    kind("not-emitted", Explains, Symbol(symbols::not_emitted::check)),
    kind("near-name", Explains, Symbol(symbols::near_name::check)),
    kind("old-library", Explains, Symbol(symbols::old_library::check)),
    kind("undefined", Explains, Symbol(symbols::undefined::check)),
    // When nothing else is wrong.
    kind("foreign-option", Explains, Last(words::foreign_option::unknown)),
    kind("output", Mends, Last(whole::output::check)),
    kind("old-linker", Explains, Last(whole::old_linker::check)),
    kind("version-script", Mends, Last(whole::version_script::names_too_much)),
    kind("version-script", Mends, Last(whole::version_script::lacks_a_node)),
    kind("wrap", Explains, Last(symbols::wrap::without_the_wrapper)),
    kind("hidden", Explains, Last(whole::hidden::check)),
    kind("thread-local", Explains, Last(whole::thread_local::check)),
    kind("no-c-library", Explains, Last(symbols::no_c_library::without_start_files)),
    kind("run-time", Mends, Last(symbols::run_time::for_bytecode)),
    kind("fatal-warning", Explains, Last(whole::fatal_warning::check)),
    kind(whole::device_code::NAME.0, Explains, ByItsStep),
    kind(whole::unexplained::NAME.0, Explains, ByItsStep),
    // A link that exits 0.
    kind("cannot-start", Mends, Linked(loading::cannot_start::check)),
    kind(loading::run_path::NAME.0, Offers, Linked(loading::run_path::check)),
    kind(loading::underlinked::NAME.0, Offers, Linked(loading::underlinked::check)),
];

fn names(chosen: impl Fn(Answer) -> bool) -> impl Iterator<Item = KindName> {
    let names: std::collections::BTreeSet<_> =
        KINDS.iter().filter(|kind| chosen(kind.answer)).map(|kind| kind.name).collect();
    names.into_iter()
}

/// The kinds that can change a step, which `--off` takes.
pub fn mends() -> impl Iterator<Item = KindName> {
    names(|answer| answer != Explains)
}

/// The names that `--allow` takes.
pub fn offers() -> impl Iterator<Item = String> {
    let hazards = <Reason as clap::ValueEnum>::value_variants().iter().filter(|reason| reason.is_hazard());
    let kinds = names(|answer| answer == Offers).map(|name| name.to_string());
    kinds.chain(hazards.map(ToString::to_string)).chain([super::consent::PROBE.into()])
}
