//! The build's own code declares the symbol, and by a rule of C or C++ no compiler wrote it out. No library is missing.

use crate::fault::Fault;
use crate::host::disk::real;
use crate::link::analysis::{LinkAnalysis, UndefinedSymbol};
use crate::link::phrase::quoted;
use crate::link::reach::declarations::Form;
use crate::text::{os, symbol};
use std::path::Path;

pub fn check(analysis: &LinkAnalysis, need: &UndefinedSymbol) -> Option<Fault> {
    without_type_information(analysis, need).or_else(|| by_declaration(analysis, need))
}

/// This comes before `left-out`, since to link that source would not help.
pub fn of_template(analysis: &LinkAnalysis, need: &UndefinedSymbol) -> Option<Fault> {
    let is_instance = need.name.starts_with(b"_Z") && symbol(need.name).split('(').next()?.contains('<');
    if is_instance && analysis.declaration(need)?.form == Form::Template {
        by_declaration(analysis, need)
    } else {
        None
    }
}

/// A class's table and its type information are written together, unless `-fno-rtti` leaves out the second.
fn without_type_information(analysis: &LinkAnalysis, need: &UndefinedSymbol) -> Option<Fault> {
    let table = [b"_ZTV", need.name.strip_prefix(b"_ZTI")?].concat();
    let holder = analysis.holder_of(&table)?;
    let problem = format!("{}, and {holder} has that class without it, as -fno-rtti leaves it", analysis.wants(need));
    let cure = format!("Compile {} with -fno-rtti too, or {holder} without it", analysis.named(need.by));
    Some(Fault::new("-fno-rtti", problem, cure))
}

fn by_declaration(analysis: &LinkAnalysis, need: &UndefinedSymbol) -> Option<Fault> {
    let found = analysis.declaration(need)?;
    let file = quoted(found.file.strip_prefix(real(Path::new("."))).unwrap_or(&found.file));
    let (what, cure) = match found.form {
        Form::Class { has_qt_macro: true } => {
            (format!("the class in {file} has Q_OBJECT"), "Run moc on it and link the result; in CMake, set AUTOMOC")
        }
        Form::Class { .. } => (
            format!("that is written with the first virtual function that {file} only declares"),
            "Define that function, or link the source that does, or make it pure with = 0",
        ),
        Form::StaticMember { is_constant: true } => (
            format!("{file} gives that constant only a value, and no storage"),
            "Declare it static constexpr, and compile with -std=c++17",
        ),
        Form::StaticMember { .. } => (
            format!("{file} only declares that static member"),
            "Define it in one source; or declare it static inline, and compile with -std=c++17",
        ),
        Form::Template => (
            format!("that template is defined in {file}, where its users do not see it"),
            "Move the definition into the header",
        ),
        Form::Member if has_other_parameters(analysis, need) => return None,
        Form::Member => (
            format!("{file} declares that member, which no source defines"),
            "Define it, with its class's name in front",
        ),
        Form::Constant => {
            (format!("{file} defines that constant for itself alone, as C++ does"), "Define it extern const")
        }
        Form::Conditional => (
            format!("{file} defines it only under an #if that did not hold"),
            "Compile that file with the macro that it asks for",
        ),
        Form::Inline => {
            (format!("{file} defines it as inline alone, which in C writes no code"), "Make it static inline")
        }
    };
    Some(Fault::new(os(need.name), format!("{}, and {what}", analysis.wants(need)), cure))
}

/// `near-name` then tells of both. A constructor and its destructor are namesakes too.
fn has_other_parameters(analysis: &LinkAnalysis, need: &UndefinedSymbol) -> bool {
    let is_destructor = |name| symbol(name).contains("::~");
    analysis.namesakes(need).any(|other| is_destructor(other.name) == is_destructor(need.name))
}
