//! `target_link_libraries`, after the target's last one.

use super::call::{Call, calls};
use super::{Addition, library_name};
use crate::journal::context::Syntax;
use crate::report::explain::Sample;
use crate::report::origin::document::DocumentCache;
use crate::report::origin::generator;
use crate::text::{Word, raw};
use bstr::ByteSlice;
use std::path::Path;

const DEFINITIONS: &[&str] = &["add_executable", "add_library"];
const LINKS: &[&str] = &["target_link_libraries"];
const BLOCKS: &[&str] = &["if", "foreach", "while", "function", "macro", "block"];
const BLOCK_ENDS: &[&str] = &["endif", "endforeach", "endwhile", "endfunction", "endmacro", "endblock"];

fn item(word: &Word, source: &Path) -> Vec<u8> {
    let text = library_name(word).unwrap_or(raw(word));
    let escaped = |text: &[u8]| text.replace(r"\", r"\\").replace("\"", "\\\"").replace("$", r"\$").replace(";", r"\;");
    let in_source = [&escaped(raw(source))[..], b"/"].concat();
    let written = escaped(text).replace(in_source, "${CMAKE_CURRENT_SOURCE_DIR}/");
    // CMake puts a flag on the line as it is, and quotes only a file.
    if text.starts_with(b"-") && text.contains(&b' ') {
        [b"\"\\\"", &written[..], b"\\\"\""].concat()
    } else if text.find_byteset(b" #()").is_some() {
        [b"\"", &written[..], b"\""].concat()
    } else {
        written
    }
}

/// How many blocks are open behind each call.
fn depths(calls: &[Call]) -> Vec<i32> {
    let mut depth = 0;
    let behind = |call: &Call| {
        depth += i32::from(call.is_one_of(BLOCKS)) - i32::from(call.is_one_of(BLOCK_ENDS));
        depth
    };
    calls.iter().map(behind).collect()
}

/// `objects` is the target's `CMakeFiles/NAME.dir`.
pub(super) fn add(sample: &Sample, objects: &Path, words: &[Word], cache: &mut DocumentCache) -> Option<Addition> {
    let objects = sample.folder.join(objects);
    let (name, top) = (raw(objects.file_stem()?), generator::build_folder(&sample.folder)?.1);
    let below = objects.parent()?.parent()?.strip_prefix(top).ok()?;
    let source = generator::source_folder(&sample.folder)?.join(below).components().collect::<std::path::PathBuf>();
    let document = cache.document(&source.join("CMakeLists.txt"), Syntax::CMake)?;
    let mut addition = Addition::to(document.clone());
    let calls = calls(&document.text, Syntax::CMake);
    let items = words.iter().map(|word| item(word, &source)).collect::<Vec<_>>().join(&b' ');
    // This one suits either of the two forms of target_link_libraries, which a target must not mix.
    let by_property = [b"set_property(TARGET ", name, b" APPEND PROPERTY LINK_LIBRARIES ", &items, b")"].concat();

    let is_its = |call: &Call, names| call.is_one_of(names) && call.argument(0) == name;
    let definitions: Vec<_> = (0..calls.len()).filter(|&at| is_its(&calls[at], DEFINITIONS)).collect();
    let links_by_variable = calls.iter().any(|call| call.is_one_of(LINKS) && call.argument(0).contains(&b'$'));
    let ([definition], false) = (&definitions[..], links_by_variable) else {
        if !document.text.contains_str(&by_property) {
            addition.line_at_the_end(&[b"if(TARGET ", name, b")\n  ", &by_property, b"\nendif()"].concat());
        }
        return Some(addition);
    };
    let last_link = calls.iter().rposition(|call| is_its(call, LINKS));
    let line = match last_link.map(|at| calls[at].argument(1)) {
        Some(b"PRIVATE" | b"PUBLIC" | b"INTERFACE") => {
            [b"target_link_libraries(", name, b" PRIVATE ", &items, b")"].concat()
        }
        Some(_) => [b"target_link_libraries(", name, b" ", &items, b")"].concat(),
        // A function of the project's may link it too.
        None if calls
            .iter()
            .any(|call| call.argument(0) == name && !call.is_one_of(DEFINITIONS) && !call.is_one_of(&["project"])) =>
        {
            by_property
        }
        None => [b"target_link_libraries(", name, b" PRIVATE ", &items, b")"].concat(),
    };
    if document.text.contains_str([b" ", &items[..], b")"].concat())
        && last_link.is_some_and(|at| calls[at].has(&items))
    {
        return Some(addition);
    }
    // It must hold wherever the target is defined, and not only under the condition of that last call.
    let depths = depths(&calls);
    let after = (last_link.unwrap_or(0).max(*definition)..calls.len()).find(|&at| depths[at] <= depths[*definition])?;
    let before = &document.text[..calls[*definition].range.start];
    let indent = &before[before.trim_end_with(|letter| letter == ' ' || letter == '\t').len()..];
    addition.line_after(calls[after].range.end, &[indent, &line].concat());
    Some(addition)
}
