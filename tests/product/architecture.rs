//! The map in `ARCHITECTURE.md` is of use only while it is true.

use std::collections::HashMap;

use regex::Regex;

use crate::support::project;

#[test]
fn the_map_names_every_source_file_and_describes_no_other() {
    let page = std::fs::read_to_string(project("ARCHITECTURE.md")).unwrap();
    let map = page.split_once("## Where things are").unwrap().1.split_once("\n## ").unwrap().0;
    let row = Regex::new(r"(?m)^\| `([a-z_0-9/]+)` \|(.*)$").unwrap();
    let folder = |name| if name == "src" { project("src") } else { project("src").join(name) };
    let rows: HashMap<_, _> = row
        .captures_iter(map)
        .map(|found| found.extract().1)
        .map(|[name, files]| (folder(name), files))
        .collect();
    let described = Regex::new(r"`([a-z_0-9]+)`:").unwrap();
    for (folder, files) in &rows {
        for found in described.captures_iter(files) {
            let file = folder.join(&found[1]).with_extension("rs");
            assert!(file.exists(), "there is no {}", file.display());
        }
    }
    for entry in walkdir::WalkDir::new(project("src")) {
        let file = entry.unwrap().into_path();
        let name = file.file_stem().unwrap().to_str().unwrap();
        if file.extension().is_some_and(|kind| kind == "rs") && !["mod", "tests"].contains(&name) {
            let files = rows.get(file.parent().unwrap()).unwrap_or(&"");
            assert!(files.contains(&format!("`{name}`")), "the map lacks {}", file.display());
        }
    }
}
