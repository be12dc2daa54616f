//! Rules of `docs/architecture.md` that the compiler does not hold.

use std::fs;
use std::path::{Path, PathBuf};

fn files_under(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files_under(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.into()],
    }
}

fn top() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn text_under(folder: &str) -> String {
    files_under(&top().join(folder)).iter().filter_map(|file| fs::read_to_string(file).ok()).collect()
}

/// The folders of `src`, from the table of the docs.
fn folders() -> Vec<String> {
    let page = text_under("docs/architecture.md");
    let rows = page
        .lines()
        .skip_while(|line| !line.starts_with("| folder of"))
        .skip(2)
        .take_while(|line| line.starts_with('|'));
    rows.map(|row| row.split('`').nth(1).unwrap().into()).collect()
}

#[test]
fn a_folder_uses_only_those_above_it() {
    let (folders, source) = (folders(), top().join("src"));
    for file in files_under(&source) {
        let own = file.strip_prefix(&source).unwrap().iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        if own == "lib" || own == "main" {
            continue;
        }
        let place =
            folders.iter().position(|folder| folder == own).unwrap_or_else(|| panic!("{own} is not in the docs"));
        let text = fs::read_to_string(&file).unwrap();
        let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
        for path in code.flat_map(|line| line.split("crate::").skip(1)) {
            let grouped = path.strip_prefix('{').map(|group| group.split(',').collect()).unwrap_or_else(|| vec![path]);
            for used in grouped.iter().filter_map(|path| path.trim().split(|it: char| !it.is_alphanumeric()).next()) {
                assert!(!folders[place + 1..].iter().any(|later| later == used), "{} uses {used}", file.display());
            }
        }
    }
}

#[test]
fn each_kind_has_a_case_and_a_row_in_the_docs() {
    let docs = text_under("docs/mends.md") + &text_under("docs/diagnoses.md");
    let rows: Vec<_> = docs.lines().filter_map(|line| line.strip_prefix("| ")?.split(" | ").next()).collect();
    let cases = text_under("tests/cases");
    let asserted: Vec<_> = cases
        .lines()
        .filter_map(|line| line.strip_prefix("kind="))
        .flat_map(|names| names.trim_matches('\'').split('|'))
        .chain(followed(&cases))
        .collect();
    for name in ldmend_core::tested::kind_names() {
        assert!(rows.iter().any(|row| row.contains(&format!("`{name}`"))), "{name} has no row in the docs");
        assert!(asserted.contains(&name), "no case has kind={name}");
    }
}

/// The kinds that the scripts of `tests/cases/followed` ask for.
fn followed(cases: &str) -> impl Iterator<Item = &str> {
    cases.lines().filter_map(|line| line.trim_start().strip_prefix("explains ")?.split(' ').next())
}

#[test]
fn the_advice_of_each_kind_is_followed_in_a_test() {
    let cases = text_under("tests/cases");
    let followed: Vec<_> = followed(&cases).collect();
    let exempt = ldmend_core::tested::kinds_without_advice();
    for name in ldmend_core::tested::kind_names().filter(|name| !exempt.contains(name)) {
        assert!(followed.contains(&name), "no test has `explains {name}`");
    }
}
