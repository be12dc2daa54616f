//! Symbols that no input needs to define, since the linker provides them.

use crate::command::linker::Meaning;
use crate::format::kind::Kind;
use crate::link::Link;
use crate::text::{is_among, raw};
use bstr::ByteSlice;

/// From the default scripts of GNU ld, and what linkers make or relax away without one.
const LINKERS_OWN: &str = "_GLOBAL_OFFSET_TABLE_ _DYNAMIC _TLS_MODULE_BASE_ _PROCEDURE_LINKAGE_TABLE_ .TOC. \
    __global_pointer$ __GNU_EH_FRAME_HDR __ehdr_start __executable_start __dso_handle __tls_get_addr ___tls_get_addr \
    end _end __end__ etext _etext __etext edata _edata __bss_start __bss_start__ __bss_end__ _bss_end__ __tdata_start";
const LINKERS_OWN_STARTS: &[&str] = &[
    "__TMC_",
    "__start_",
    "__stop_",
    "__init_array_",
    "__preinit_array_",
    "__fini_array_",
    "__rela_iplt_",
    "__rel_iplt_",
];

/// Whether the linker defines the symbol: by itself, for `--defsym`, or perhaps for a script that mentions it.
pub fn by_the_linker(link: &Link, name: &[u8]) -> bool {
    let assigns = |assignment: &[u8]| assignment.split_str("=").next().is_some_and(|left| left.trim_ascii() == name);
    is_among(name, LINKERS_OWN)
        || LINKERS_OWN_STARTS.iter().any(|start| name.starts_with(start.as_bytes()))
        || link.all_scripts.iter().any(|file| {
            matches!(file.kind(), Kind::Script(script) if script.does_more) && file.bytes().contains_str(name)
        })
        || link.line.values(Meaning::DefineSymbol).map(raw).any(assigns)
}
