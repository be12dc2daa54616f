//! What must hold for any bytes, beside that nothing panics or overflows. The fuzzer and `tests/properties.rs` both
//! run these. No check lets its input name a file outside the working folder.

use ldmend_core::tested::Cache;
use ldmend_core::tested::Dynamic;
use ldmend_core::tested::Gatherer;
use ldmend_core::tested::Kind;
use ldmend_core::tested::Record;
use ldmend_core::tested::Script;
use ldmend_core::tested::Translation;
use ldmend_core::tested::archive::{self, Archive};
use ldmend_core::tested::bitcode;
use ldmend_core::tested::fatbin;
use ldmend_core::tested::note;
use ldmend_core::tested::response_file::{self, Dialect};
use ldmend_core::tested::summary;
use ldmend_core::tested::symbols;
use ldmend_core::tested::version_script::VersionScript;
use ldmend_core::tested::{self as text, Shown, os, raw};
use ldmend_core::tested::{Elf, Target};
use ldmend_core::tested::{driver, edited, linker, nvcc, nvlink};
use std::ffi::OsString;
use std::hint::black_box;
use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;
use takeover::tool::Tool;
use takeover::triggers::Triggers;

pub type Check = fn(&'static [u8]);

/// By the name of its folder of seeds.
pub fn named(name: &str) -> Check {
    match name {
        "line" => line,
        "response-file" => response_file,
        "script" => script,
        "journal" => journal,
        "elf" => elf,
        "archive" => archive,
        "bitcode" => |bytes| _ = black_box((symbols::read(bytes), bitcode::producer(bytes))),
        "loader-cache" => {
            |bytes| _ = black_box(Cache::parse(bytes, Target::HOST).map(|cache| cache.entries(b"libc.so.6").len()))
        }
        _ => panic!("there is no check named '{name}'"),
    }
}

const NVCC_HELP: &str = "\
--output-file <file> (-o)
--library <library>,... (-l)
--library-path <path>,... (-L)
--include-path <path>,... (-I)
--define-macro <def>,... (-D)
--optimize <level> (-O)
--std {c++11|c++17} (-std)
--compiler-options <options>,... (-Xcompiler)
--linker-options <options>,... (-Xlinker)
--options-file <file>,... (-optf)
--x {c|c++|cu} (-x)
--compile (-c)
--shared (-shared)
--device-link (-dlink)
";

/// Each word belongs to just one item, and the items are in order.
fn assert_covers(words: &[OsString], items: impl Iterator<Item = Range<usize>>) {
    assert!(items.flatten().eq(0..words.len()), "{words:?}");
}

/// A word on each line, for each tool.
fn line(bytes: &'static [u8]) {
    static OPTIONS: LazyLock<nvcc::Options> = LazyLock::new(|| nvcc::Options::from_help(NVCC_HELP).expect("a help"));
    let bytes: Vec<u8> = bytes.iter().map(|&byte| if b"/\0".contains(&byte) { b'_' } else { byte }).collect();
    let words: Vec<OsString> = bytes.split(|&byte| byte == b'\n').map(|word| os(word).into()).collect();
    black_box((Tool::named(raw(&words[0])), Triggers::of(Tool::Clang, words.iter().map(raw))));

    let link = linker::Line::parse(words.clone());
    assert_covers(&words, link.items.iter().map(|item| item.words.clone()));
    black_box((link.output(), link.sysroot(), link.start(), link.settings().count()));

    let compile = driver::Line::parse(words.clone());
    assert_covers(&words, compile.items.iter().map(|item| item.words.clone()));
    black_box((compile.output(), compile.links()));
    compile.items.iter().for_each(|item| _ = black_box(item.linker_words()));

    assert_covers(&words, nvlink::Line::parse(words.clone()).items.into_iter().map(|item| item.words));

    let Ok((line, respelled)) = nvcc::Line::parse(&words, &OPTIONS) else { return };
    assert_covers(&line.words, line.items.iter().map(|item| item.words.clone()));
    if let Some(translation) = Translation::of(&line, &respelled, &OPTIONS, &|_| false) {
        black_box((translation.findings(), translation.run_path()));
        _ = black_box(translation.plan(Path::new("folder"), None).map(|plan| edited(&line.words, &plan.edits)));
    }
}

fn response_file(bytes: &'static [u8]) {
    black_box((response_file::split(bytes, Dialect::Nvcc), nvcc::split_variable(bytes)));
    let dialects = [Dialect::Gnu, Dialect::Posix, Dialect::Llvm, Dialect::Mold, Dialect::EarlyMold];
    for words in dialects.map(|dialect| response_file::split(bytes, dialect)) {
        let written = response_file::write(&words);
        for dialect in dialects {
            let kept = words.iter().filter(|word| dialect != Dialect::Llvm || !word.is_empty());
            assert!(response_file::split(&written, dialect).iter().eq(kept), "{words:?} in {dialect:?}");
        }
    }
}

fn script(bytes: &'static [u8]) {
    assert_is_printable(&Kind::of(bytes).to_string());
    assert!(VersionScript::parse(bytes).nodes.iter().all(|node| !node.is_empty()));
    // Text stands for any damage behind a right magic number.
    black_box(fatbin::images(&[b"\x50\xed\x55\xba", bytes].concat()));
    if let Some(script) = Script::parse(bytes) {
        assert_eq!(script.remainder(bytes).len(), bytes.len());
        assert!(script.assignments.iter().all(|range| bytes[range.clone()].ends_with(b";")));
    }
}

fn journal(bytes: &'static [u8]) {
    let records: Vec<Record> =
        bytes.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect();
    let mut gatherer = Gatherer::default();
    for record in &records {
        let written = serde_json::to_vec(record).expect("a record can be written");
        assert!(!written.contains(&b'\n'));
        assert_eq!(&serde_json::from_slice::<Record>(&written).expect("and read back"), record);
        black_box(record.lines());
        gatherer.add(record.clone());
    }
    black_box(summary::lines(&records, true));
    assert_is_printable(&Shown(bytes).to_string());
}

fn elf(bytes: &'static [u8]) {
    black_box((Kind::of(bytes).to_string(), Elf::target_of(bytes).map(|target| target.name())));
    symbols::read(bytes).0.iter().take(8).for_each(|symbol| assert_is_printable(&text::symbol(symbol.name)));
    if let Some(elf) = Elf::parse(bytes) {
        black_box((note::read(&elf), elf.interpreter(), elf.relocations().count(), elf.section_named(".text")));
    }
    let Some(file) = Dynamic::parse(bytes) else { return };
    black_box((file.wants().count(), file.private_names(), file.version_needs(), file.versions()));
    black_box(file.version_missing_from(b"libc.so.6", &file));
    for (name, export) in file.symbols().exports.iter().take(4) {
        assert!(file.defines(name));
        black_box((file.is_writable(export.address), file.binds_directly(export)));
    }
}

fn archive(bytes: &'static [u8]) {
    // A thin archive's members are paths. Whatever one says, it leads to these same bytes.
    let Some(whole) = Archive::parse_with(bytes, move |_| Some(bytes)) else { return };
    black_box((Kind::of(bytes).to_string(), whole.is_truncated(), whole.has_index()));
    whole.index().values().for_each(|id| _ = black_box(whole.member(*id)));
    for member in whole.members() {
        assert!(archive::of_one_object(member.name, member.bytes).len() >= 68 + member.bytes.len());
    }
}

fn assert_is_printable(text: &str) {
    assert!(!text.contains(char::is_control), "{text:?}");
}
