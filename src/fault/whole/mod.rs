//! Faults of a link whose files are all there: its dependencies, its code model, its duplicates.

pub mod bytecode;
pub mod conda;
pub mod dependency;
pub mod device_code;
pub mod duplicate;
pub mod fatal_warning;
pub mod fortran_main;
pub mod hidden;
pub mod hollow_archive;
pub mod large_data;
pub mod no_pie;
pub mod old_linker;
pub mod output;
pub mod thread_local;
pub mod unexplained;
pub mod version_clash;
pub mod version_script;
