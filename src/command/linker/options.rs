//! The options of GNU ld, gold, lld and mold, from their `--help`.
//!
//! An option needs a row if a mend cares about it, if its value may be a word of its own, or if it could
//! be mistaken for another: `-export-dynamic` is not `-e xport-dynamic`, and `--trace` is not short for
//! `--trace-symbol`. `tests/option_tables.rs` holds the rows against each installed linker.

use crate::text::os;
use std::ffi::OsStr;
use takeover::triggers::stands_for;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// A word that is no option.
    File,
    Library,
    SearchFolder,
    /// Search only the folders on the line.
    NoDefaultFolders,
    Sysroot,
    Output,
    /// A second output that names the first, such as a map.
    Listing,
    /// A file that the linker reads, and that no mend cares about.
    Reads,
    Script,
    /// `-static`, which is `-Bstatic` to GNU ld and lld, and holds for the whole line in gold.
    Static,
    ArchivesOnly(bool),
    /// GNU ld's `-a KEYWORD`, which a parsed line holds as the switch that it stands for.
    SearchKeyword,
    AsNeeded(bool),
    WholeArchive(bool),
    /// `--start-lib` and `--end-lib`.
    LazyObjects(bool),
    Group(bool),
    PushState,
    PopState,
    /// `-b binary` makes raw data of the files that follow.
    Format,
    Shared,
    Pie(bool),
    Relocatable,
    Interpreter,
    NoInterpreter,
    EhFrameHeader,
    RunPath,
    RunPathLink,
    Undefined,
    /// `--undefined-glob`, whose value is a pattern.
    UndefinedPattern,
    Entry,
    DefineSymbol,
    Wrap,
    VersionScript,
    ExcludeLibraries,
    Symbolic,
    PluginOption,
    /// Changes which file a name leads to, in a way that ldmend does not follow.
    Redirects,
    /// `-flavor`, which must stay first.
    Flavor,
    /// Leaves the inputs and the kind of output alone. It may be a [`Setting`](super::Setting).
    Other,
}

use Meaning::*;

/// Options without a value, GNU ld's among them. Long names take one dash or two.
const SWITCHES: &[(Meaning, &str)] = &[
    (Static, "static"),
    (ArchivesOnly(true), "Bstatic dn non_shared"),
    (ArchivesOnly(false), "Bdynamic dy call_shared"),
    (AsNeeded(true), "as-needed"),
    (AsNeeded(false), "no-as-needed"),
    (WholeArchive(true), "whole-archive"),
    (WholeArchive(false), "no-whole-archive"),
    (Group(true), "start-group ("),
    (Group(false), "end-group )"),
    (PushState, "push-state"),
    (PopState, "pop-state"),
    (Shared, "shared Bshareable"),
    (Pie(true), "pie pic-executable"),
    (Pie(false), "no-pie"),
    (Relocatable, "r i Ur relocatable"),
    (NoInterpreter, "no-dynamic-linker"),
    (EhFrameHeader, "eh-frame-hdr"),
    (NoDefaultFolders, "nostdlib"),
    (Symbolic, "Bsymbolic"),
    (Other, "E allow-multiple-definition allow-shlib-undefined no-allow-shlib-undefined no-undefined noinhibit-exec"),
    (Other, "copy-dt-needed-entries no-copy-dt-needed-entries disable-new-dtags enable-new-dtags gc-sections"),
    (Other, "no-gc-sections export-dynamic no-export-dynamic error-unresolved-symbols warn-unresolved-symbols"),
    (Other, "EB EL Qy build-id dc dp embedded-relocs emit-relocs emit-stub-syms enable-linker-version execute-only"),
    (Other, "enable-non-contiguous-regions error-execstack error-rwx-segments fatal-warnings fix-cortex-a53-835769"),
    (Other, "no-fatal-warnings no-undefined-version"),
    (Other, "fix-cortex-a53-843419 flto fork help ld-generated-unwind-info trace undefined-version use-blx version"),
    (Other, "use-android-relr-tags"),
];

/// Switches that GNU ld lacks, so that nothing is short for them.
const SWITCHES_OF_OTHERS: &[(Meaning, &str)] =
    &[(LazyObjects(true), "start-lib"), (LazyObjects(false), "end-lib"), (Pie(false), "no-pic-executable")];

/// Options with a value: after `=` or as the next word, and for one-letter names also attached.
const VALUED: &[(Meaning, &str)] = &[
    (Library, "l library"),
    (SearchFolder, "L Y library-path"),
    (Sysroot, "sysroot"),
    (Output, "o output"),
    (Listing, "Map dependency-file"),
    (Script, "T script dT default-script"),
    (Format, "b format"),
    (Interpreter, "I dynamic-linker"),
    (RunPath, "R rpath"),
    (RunPathLink, "rpath-link"),
    (Undefined, "u undefined require-defined"),
    (Entry, "e entry"),
    (DefineSymbol, "defsym"),
    (Wrap, "wrap"),
    (VersionScript, "version-script"),
    (ExcludeLibraries, "exclude-libs"),
    (PluginOption, "plugin-opt"),
    (Redirects, "c mri-script remap-inputs remap-inputs-file"),
    (Reads, "dynamic-list export-dynamic-symbol-list just-symbols retain-symbols-file section-ordering-file in-implib"),
    (SearchKeyword, "a"),
    (Other, "A F O P f h m y z Tbss Tdata Tldata-segment Trodata-segment Ttext Ttext-segment"),
    (Other, "architecture assert audit auxiliary compress-debug-sections ctf-share-types depaudit"),
    (Other, "error-handling-script export-dynamic-symbol filter fini gpsize hash-size hash-style image-base init"),
    (Other, "ignore-unresolved-symbol max-cache-size oformat orphan-handling out-implib plugin section-start soname"),
    (Other, "sort-section spare-dynamic-tags stub-group-size target2 task-link trace-symbol unresolved-symbols"),
    (Other, "version-exports-section"),
];

/// Options with a value that GNU ld lacks.
const VALUED_OF_OTHERS: &[(Meaning, &str)] = &[
    (UndefinedPattern, "undefined-glob"),
    (Flavor, "flavor"),
    (Redirects, "C directory chroot"),
    (Listing, "why-extract print-archive-stats"),
    (Reads, "call-graph-ordering-file irpgo-profile symbol-ordering-file"),
    // gold
    (Other, "build-id-chunk-size-for-treehash build-id-min-file-size-for-treehash debug hash-bucket-empty-fraction"),
    (Other, "fuse-ld icf icf-iterations incremental-base incremental-patch keep-unique optimize print-symbol-counts"),
    (Other, "rosegment-gap split-stack-adjust-size thread-count thread-count-final thread-count-initial"),
    (Other, "thread-count-middle"),
    // lld
    (Other, "android-memtag-mode bp-compression-sort bp-startup-sort compress-sections"),
    (Other, "error-limit load-pass-plugin lto-basic-block-sections lto-known-safe-vtables mllvm opt-remarks-filename"),
    (Other, "opt-remarks-format opt-remarks-hotness-threshold opt-remarks-passes pack-dyn-relocs print-symbol-order"),
    (Other, "randomize-section-padding reproduce rsp-quoting thinlto-cache-policy thinlto-distributor-arg"),
    (Other, "thinlto-remote-compiler-arg thinlto-remote-compiler-prepend-arg time-trace-granularity"),
    (Other, "warn-backrefs-exclude why-live"),
    // mold
    (Other, "physical-image-base section-align section-order spare-program-headers"),
];

/// Options that take the next word in one linker and stand alone in another: `--threads 2` is lld's, and
/// `--unique PATTERN` mold's. To GNU ld and gold, a `-G` with no number is `-shared`.
const SOMETIMES_VALUED: &[(Meaning, &str)] = &[
    (Shared, "G"),
    (
        Other,
        "call-graph-profile-sort dynamic-list-data flto-partition package-metadata shuffle-sections threads unique",
    ),
];

/// How one word reads.
pub enum Reading<'a> {
    Whole(Meaning, Option<&'a OsStr>),
    /// Its value is the next word.
    TakesNext(Meaning),
    /// It means this if it stands alone, and nothing to ldmend if the next word is its value.
    MayTakeNext(Meaning),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Value {
    None,
    Needed,
    Sometimes,
}

#[derive(Clone, Copy)]
struct Row {
    name: &'static str,
    meaning: Meaning,
    value: Value,
}

fn rows(table: &'static [(Meaning, &str)], value: Value) -> impl Iterator<Item = Row> {
    table.iter().flat_map(move |&(meaning, names)| names.split(' ').map(move |name| Row { name, meaning, value }))
}

fn gnu_rows() -> impl Iterator<Item = Row> {
    rows(SWITCHES, Value::None).chain(rows(VALUED, Value::Needed))
}

fn all_rows() -> impl Iterator<Item = Row> {
    let others = rows(SWITCHES_OF_OTHERS, Value::None).chain(rows(VALUED_OF_OTHERS, Value::Needed));
    rows(SOMETIMES_VALUED, Value::Sometimes).chain(gnu_rows()).chain(others)
}

/// Every name in the tables, without its dashes.
pub fn names() -> impl Iterator<Item = (&'static str, Meaning)> {
    all_rows().map(|row| (row.name, row.meaning))
}

fn exactly(name: &[u8]) -> Option<Row> {
    all_rows().find(|row| row.name.as_bytes() == name)
}

/// GNU ld takes the start of a long name, as in `--whole`. It stops at one that fits several, so which of those
/// is chosen here does not matter.
fn abbreviated(name: &[u8]) -> Option<Row> {
    gnu_rows().filter(|row| stands_for(name, row.name.as_bytes())).min_by_key(|row| row.name.len())
}

/// The row of a word that starts with a dash, and the value inside that word.
fn find(word: &[u8]) -> Option<(Row, Option<&OsStr>)> {
    let (body, two_dashes) = match word {
        [b'-', b'-', body @ ..] => (body, true),
        _ => (word.get(1..)?, false),
    };
    let (name, value) = match body.iter().position(|&byte| byte == b'=') {
        Some(equals) if equals > 1 => (&body[..equals], Some(os(&body[equals + 1..]))),
        _ => (body, None),
    };
    // With one dash, whatever starts with `o` names the output, but for an option of gold's.
    let is_output = !two_dashes && name.starts_with(b"o") && name.len() > 1 && name != b"optimize";
    if !is_output && let Some(row) = exactly(name).or_else(|| abbreviated(name)) {
        return Some((row, value));
    }
    if two_dashes {
        return None;
    }
    let (letter, attached) = body.split_at_checked(1)?;
    let row = exactly(letter).filter(|row| row.value != Value::None)?;
    Some((row, Some(os(attached))))
}

/// The name of an option in full, however it was written.
pub fn full_name(word: &[u8]) -> Option<&'static str> {
    Some(find(word)?.0.name)
}

pub fn read(word: &[u8]) -> Reading<'_> {
    let found = match word {
        [b'-', b'l', name @ ..] if !name.is_empty() => return Reading::Whole(Library, Some(os(name))),
        [b'-', b'L', folder @ ..] if !folder.is_empty() => return Reading::Whole(SearchFolder, Some(os(folder))),
        [b'-', _, ..] => find(word),
        file => return Reading::Whole(File, Some(os(file))),
    };
    let Some((row, value)) = found else { return Reading::Whole(Other, None) };
    match (row.value, value) {
        (Value::None, _) => Reading::Whole(row.meaning, None),
        (Value::Needed, None) => Reading::TakesNext(row.meaning),
        (Value::Needed, Some(_)) => Reading::Whole(row.meaning, value),
        (Value::Sometimes, None) => Reading::MayTakeNext(row.meaning),
        (Value::Sometimes, Some(_)) => Reading::Whole(Other, value),
    }
}
