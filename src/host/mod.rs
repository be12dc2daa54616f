//! The machine: its files, its tools, and the processes above a step.

pub mod ask;
pub mod disk;
pub mod linker;
pub mod memo;
pub mod modules;
pub mod parallel;
pub mod prefixes;
pub mod process;
pub mod sources;
pub mod trace;
