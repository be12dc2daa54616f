//! Nothing that ldmend can see defines the symbol. One line tells of all such symbols, and of where it looked.

use crate::fault::Fault;
use crate::link::Link;
use crate::link::analysis::{LinkAnalysis, UndefinedSymbol};
use crate::link::interface::Interface;
use crate::link::reach::MAX_LIBRARIES;
use crate::text::file_name;
use bstr::ByteSlice;

const SUBJECT: &str = "symbols";

pub fn check(analysis: &LinkAnalysis, need: &UndefinedSymbol) -> Option<Fault> {
    let wants = analysis.wants(need);
    if !analysis.is_worth_a_search(need) {
        return Some(Fault::explained(SUBJECT, format!("{wants}, which no input defines")));
    }
    let Some(count) = analysis.reach.count() else {
        let text = format!(
            "{wants}, which no input defines. More than {MAX_LIBRARIES} libraries are within reach, so none was looked into"
        );
        return Some(Fault::explained(SUBJECT, text));
    };
    if let Some(interface) = Interface::of_symbol(need.name) {
        return Some(Fault::new(
            interface.name,
            format!("{wants} from {0}, and no {0} that fits this link is within reach", interface.name),
            interface.cure,
        ));
    }
    if need.name == b"main" {
        let cure = match forgotten_flag(analysis.link) {
            Some(flag) => format!("By its name the output is no program, so give {flag}"),
            None => "Add the file that has it; or to make an object or a library, give -c or -shared".into(),
        };
        return Some(Fault::new("main", "no input defines main".into(), cure));
    }
    let others = match analysis.needs.len() - 1 {
        0 => String::new(),
        1 => " (one more symbol is undefined)".into(),
        more => format!(" ({more} more symbols are undefined)"),
    };
    let problem = format!(
        "{wants}{others}. No input defines it, nor a source in the build's folders, nor one of the {count} libraries within reach that could be added"
    );
    let or_else =
        if super::underscore::is_fortran(need.by.bytes) && need.name.find_byte(b'_') == Some(need.name.len() - 1) {
            ". If it is meant as an array, declare it: Fortran takes an undeclared one for a function"
        } else {
            ""
        };
    Some(Fault::new(SUBJECT, problem, format_args!("Add the code or install the library that has it{or_else}")))
}

/// What makes the kind of file that the output is named as, if that is no program.
pub fn forgotten_flag(link: &Link) -> Option<&'static str> {
    let name = file_name(link.line.output());
    if name.ends_with(b".o") {
        Some("-c")
    } else {
        (name.ends_with(b".so") || name.contains_str(".so.")).then_some("-shared -fPIC")
    }
}
