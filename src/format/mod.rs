//! File formats. Everything here reads bytes, and asks nothing of the machine.
//!
//! The helper lives for one step, so files stay mapped until it ends, and what is read from them borrows for
//! `'static`.

pub mod archive;
pub mod bitcode;
pub mod dynamic;
pub mod elf;
pub mod fatbin;
pub mod indexed;
pub mod kind;
pub mod loader_cache;
pub mod mapping;
pub mod note;
pub mod relocations;
pub mod script;
pub mod symbols;
pub mod version_script;
