//! An object compiled with `-flto` holds bytecode, and needs its own compiler at link time.
//!
//! GCC reads that of its own major version only, through a plugin that lld cannot load. LLVM's is read by lld
//! itself, or through a plugin such as `LLVMgold.so`; an older LLVM often cannot read a newer one's.

use crate::command::linker::Setting;
use crate::fault::Fault;
use crate::format::bitcode;
use crate::format::elf::Elf;
use crate::format::symbols;
use crate::host::disk::real;
use crate::host::linker::Family;
use crate::link::Link;
use crate::link::analysis::LinkAnalysis;
use crate::link::resolution::{Loaded, Source};
use crate::link::search::stem;
use crate::text::{file_name, folder_of, raw};
use bstr::ByteSlice;
use rustc_hash::FxHashSet;
use std::cell::OnceCell;
use std::path::Path;
use takeover::driver::{Bytecode, bytecode_of_plugin};

fn first_number(text: &[u8]) -> Option<u64> {
    takeover::strings::number(text.split(|byte| !byte.is_ascii_digit()).find(|digits| !digits.is_empty())?)
}

fn plugin(link: &Link, reads: Bytecode) -> Option<&Path> {
    let mut plugins = link.line.setting_values(Setting::Plugin).map(Path::new);
    plugins.find(|path| bytecode_of_plugin(file_name(path)) == Some(reads))
}

/// The major version of the GCC that wrote an object with bytecode, from `GCC: (Debian 12.2.0-14) 12.2.0`.
fn gcc_of(object: &'static [u8]) -> Option<u64> {
    let elf = Elf::parse(object)?;
    elf.section_named(".gnu.lto_.opts")?;
    let comment = elf.data(elf.section_named(".comment")?);
    first_number(comment.split_once_str("GCC: ")?.1.split_once_str(") ")?.1)
}

/// The major version of the LLVM that reads bitcode in this link.
fn llvm_of(link: &Link) -> Option<u64> {
    if link.family == Family::Lld {
        return Some(link.search.linker_release()?.0);
    }
    first_number(raw(&real(plugin(link, Bytecode::Llvm)?)).rsplit_once_str("llvm-")?.1)
}

/// Why this link cannot read an object.
struct Mismatch {
    /// What the object is.
    what: String,
    /// What the link has, and what to do.
    why: String,
    in_doubt: bool,
}

/// What a link can read, each part worked out only if an object asks.
struct Readers<'a> {
    analysis: &'a LinkAnalysis<'a>,
    gcc_plugin: Option<&'a Path>,
    llvm: OnceCell<Option<u64>>,
    suppliers: OnceCell<FxHashSet<Source>>,
}

impl Readers<'_> {
    fn of_bitcode(&self, object: &'static [u8]) -> Option<Mismatch> {
        let link = self.analysis.link;
        let its = bitcode::producer(object).and_then(first_number)?;
        let (why, in_doubt) = if link.family != Family::Lld && plugin(link, Bytecode::Llvm).is_none() {
            ("and this link has no LLVM plugin".into(), false)
        } else {
            let ours = self.llvm.get_or_init(|| llvm_of(link)).filter(|ours| *ours < its)?;
            (format!("and the link uses LLVM {ours}"), true)
        };
        // Intel's LLVM has intrinsics that no other knows.
        let cure = match (object.contains_str("Intel(R)"), in_doubt) {
            (true, _) => "Link with -ipo and the Intel compiler that built it".into(),
            (false, false) => "Link with clang -flto or -fuse-ld=lld".into(),
            (false, true) => format!("Link with clang and lld {its}"),
        };
        Some(Mismatch { what: format!("LTO bitcode of LLVM {its}"), why: format!("{why}. {cure}"), in_doubt })
    }

    /// GCC keeps its plugin in a folder that is named for its version.
    fn gcc(&self) -> Option<u64> {
        let folder = file_name(folder_of(self.gcc_plugin?));
        if folder.first()?.is_ascii_digit() { first_number(folder) } else { None }
    }

    fn supplies_a_symbol(&self, loaded: &Loaded) -> bool {
        let all = || self.analysis.resolution.supplied().map(|(_, definition)| definition.source).collect();
        self.suppliers.get_or_init(all).contains(&loaded.source)
    }

    fn of_gcc_bytecode(&self, loaded: &Loaded) -> Option<Mismatch> {
        let its = gcc_of(loaded.bytes)?;
        let is_slim = symbols::is_bytecode(loaded.bytes);
        let why = match self.gcc() {
            Some(ours) if ours != its => {
                let or_else = if is_slim { "" } else { ", or with -fno-lto to use its machine code" };
                format!("and the link uses GCC {ours}. Link with GCC {its}{or_else}")
            }
            // Without a plugin the object is merely empty.
            _ if self.gcc_plugin.is_some() || !is_slim || !self.supplies_a_symbol(loaded) => return None,
            _ if self.analysis.link.family == Family::Lld => "which lld cannot read. Link with gcc -fuse-ld=bfd".into(),
            _ => "and this link has no GCC plugin. Link with gcc -flto".into(),
        };
        Some(Mismatch { what: format!("LTO bytecode of GCC {its}"), why, in_doubt: false })
    }

    fn mismatch(&self, loaded: &Loaded) -> Option<Mismatch> {
        if bitcode::is_bitcode(loaded.bytes) { self.of_bitcode(loaded.bytes) } else { self.of_gcc_bytecode(loaded) }
    }
}

pub fn check(analysis: &LinkAnalysis) -> Option<Fault> {
    let link = analysis.link;
    let gcc_plugin = if link.family == Family::Lld { None } else { plugin(link, Bytecode::Gcc) };
    let readers = Readers { analysis, gcc_plugin, llvm: OnceCell::new(), suppliers: OnceCell::new() };
    let objects: Vec<_> =
        if analysis.resolution.has_bytecode { analysis.objects().collect() } else { analysis.inspected().collect() };
    let (loaded, Mismatch { what, why, in_doubt }) =
        objects.into_iter().find_map(|loaded| Some((loaded, readers.mismatch(loaded)?)))?;
    let text = format!("{} is {what}, {why}, or compile it again without -flto", analysis.named(loaded));
    Some(Fault::explained(stem(analysis.holder(loaded).name()), text).doubted_if(in_doubt))
}
